/** Endpoints in the control table: their codec, their history, and fan-out's cache of them. */
package postrider.store.endpoint;
