/** The kind eventbridge: a customer's bus. */
package postrider.destination.eventbridge;
