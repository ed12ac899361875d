package postrider.simulation;

import java.util.Map;
import java.util.Optional;

/** Code paths that few deliveries take, and that CI's seeds must still reach. */
enum RarePath {
  ROW_MADE_BY_RECONCILER,
  CLAIM_LISTED_BY_RECONCILER,
  PERMIT,
  SLOW_ENDPOINT,
  SLOW_PROJECT,
  DEFERRED_FAN_OUT,
  ACTIVE_INDEX,
  HEALTH_CHANGE,
  ABORTED_BY_DELETION,
  ABORTED_BY_ERASURE,
  REPLY_ERASED,
  PAYLOAD_EXPIRED,
  CANCELLED_WITH_A_STEP_DUE,
  PULLED,
  BLOCKED,
  SKIPPED,
  SKIPPED_FOR_ITS_AGE,
  GAP_REPORTED,
  BODY_SIGNED,
  CLIENT_CERTIFICATE,
  TOKEN_REVOKED,
  REFUSED_WITHOUT_STATUS,
  SENT_TO_QUEUE,
  SENT_TO_BUS;

  /** Returns the path that a row of the control table shows to have been taken. */
  static Optional<RarePath> shownBy(Item row) {
    String key = row.text("sk");
    if (row.number("slowUntil") > 0) {
      return Optional.of(key.equals("project") ? SLOW_PROJECT : SLOW_ENDPOINT);
    }
    return Map.of(
            "[0-9a-f]{11}#.*", PERMIT, "job#spread_.*", DEFERRED_FAN_OUT, "roll", ACTIVE_INDEX)
        .entrySet()
        .stream()
        .filter(kind -> key.matches(kind.getKey()))
        .map(Map.Entry::getValue)
        .findAny();
  }
}
