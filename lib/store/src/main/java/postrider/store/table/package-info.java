/**
 * The three tables' columns and indexes, and the few kinds of DynamoDB call that we make. Only the
 * store and the maintenance commands may use it.
 */
package postrider.store.table;
