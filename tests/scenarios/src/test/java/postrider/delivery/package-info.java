/** The path of an event when nothing fails on our side: fan-out, routing, attempts and retries. */
package postrider.delivery;
