package postrider.core.endpoint;

/** Why nothing is being sent to an endpoint. Its deliveries are still created, and wait. */
public enum Hold {
  /** It has a {@link Pause}. */
  PAUSED,
  /** The circuit breaker has tripped. */
  SUSPENDED
}
