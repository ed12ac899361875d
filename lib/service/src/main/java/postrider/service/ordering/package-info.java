/** Adds events to ordering groups, and lets their deliveries go one at a time. */
package postrider.service.ordering;
