/** Reads deliveries, and saves every change of one. */
package postrider.service.delivery;
