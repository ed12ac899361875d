/** The ids of projects, endpoints, events and deliveries. Each checks its own form. */
package postrider.core.id;
