/** The stream function: makes each new event's deliveries and queues them. Uses the store only. */
package postrider.fanout;
