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
  /** The result is unknown, because the filter was stopped before it finished. */
  FILTER_TOO_COSTLY,
  /** The result is unknown, because the fields that routing needs have been erased. */
  EVENT_ERASED
}
