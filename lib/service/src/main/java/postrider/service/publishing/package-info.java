/** Accepts events, from the API, the outbox and the ingest queue alike. */
package postrider.service.publishing;
