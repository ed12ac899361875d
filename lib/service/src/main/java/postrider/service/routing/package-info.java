/** Finds an event's endpoints, and queues its first attempts. */
package postrider.service.routing;
