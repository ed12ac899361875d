/**
 * The kind http: a POST, to an address that the guard allows, under one deadline. No other code
 * opens a connection to a customer's host.
 */
package postrider.destination.http;
