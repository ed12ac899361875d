package postrider.core.endpoint;

/** Why an endpoint does not get an event. */
public enum Exclusion {
  CREATED_LATER,
  DISABLED,
  DELETED,
  TEST_FOR_ANOTHER,
  EVENT_TYPES,
  CHANNELS,
  MUTED,
  /** It is a service event, and enough other endpoints get it. */
  TOO_MANY_SUBSCRIBERS,
  FILTER,
  /** Not known: its filter was stopped before it had an answer. */
  FILTER_TOO_COSTLY,
  /** Not known: what routing goes by has been erased. */
  EVENT_ERASED
}
