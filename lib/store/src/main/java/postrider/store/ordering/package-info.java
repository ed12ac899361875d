/** The rows that keep the order of each resource's deliveries to an ordered endpoint. */
package postrider.store.ordering;
