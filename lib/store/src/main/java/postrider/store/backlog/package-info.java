/**
 * Finds the deliveries that wait in the table with no message, until they are released or pulled.
 */
package postrider.store.backlog;
