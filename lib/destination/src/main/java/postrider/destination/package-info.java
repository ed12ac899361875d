/**
 * The kinds of destination. Each is one package with a {@link
 * postrider.destination.DestinationType}, which the API and the sender find by its kind.
 */
package postrider.destination;
