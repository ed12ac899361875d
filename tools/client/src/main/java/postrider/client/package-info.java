/**
 * A client of the public HTTP API, for the commands and the tests. It knows nothing of the
 * service's internals.
 */
package postrider.client;
