/** Hands out a pull endpoint's deliveries. */
package postrider.service.pull;
