/**
 * The sender function: it leases a delivery, signs and sends it, and records the outcome. It
 * reaches receivers only through a destination type.
 */
package postrider.sender;
