/**
 * The job function, which runs all bulk work, with one class for each kind of job. A step is
 * bounded, is safe to run twice, and sends deliveries only to the slow queue.
 */
package postrider.jobs;
