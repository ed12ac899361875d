/** Whether an endpoint may be sent to now: its rate limit, circuit breaker and tenant limits. */
package postrider.core.admission;
