/** The kind pull, whose owner fetches the deliveries. */
package postrider.destination.pull;
