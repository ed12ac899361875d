/**
 * The sweeper function, which runs each minute. It reconciles manifests, and sends messages for
 * long waits that are nearly over and for lost work. It reads across all projects.
 */
package postrider.sweeper;
