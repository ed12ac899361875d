/** Keeps what backlogged deliveries need. */
package postrider.service.backlog;
