/** Starts, advances and cancels jobs. The job function does their steps. */
package postrider.service.job;
