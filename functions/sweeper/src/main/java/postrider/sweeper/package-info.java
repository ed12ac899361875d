/**
 * The scheduled function: queues long waits when they near their end, and what was lost. Uses the
 * store only.
 */
package postrider.sweeper;
