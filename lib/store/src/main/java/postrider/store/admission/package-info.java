/** The counts that decide whether an attempt may start: permits and endpoints' rate limits. */
package postrider.store.admission;
