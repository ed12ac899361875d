/**
 * The ways to publish without HTTP: the outbox table and the ingest queue. Both end in the API's
 * own publish.
 */
package postrider.ingest;
