/**
 * The two ways to publish without HTTP: the outbox table and the ingest queue. Both use the same
 * publishing code as the API.
 */
package postrider.ingest;
