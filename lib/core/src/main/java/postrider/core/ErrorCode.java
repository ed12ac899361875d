package postrider.core;

import java.util.Locale;

/** Why an attempt failed. From {@link #ENDPOINT_UNAVAILABLE} on, why a delivery was given up. */
public enum ErrorCode {
  HTTP_STATUS(true),
  TIMEOUT(true),
  DNS_ERROR(true),
  CONNECTION_ERROR(true),
  TLS_ERROR(true),
  OAUTH_ERROR(true),
  AWS_ERROR(true),
  DESTINATION_NOT_PUBLIC(false),
  INVALID_DESTINATION(false),
  PAYLOAD_TOO_LARGE(false),
  /** The delivery was backlogged for longer than the retention. */
  ENDPOINT_UNAVAILABLE(false),
  /** The event's row is gone. */
  EVENT_EXPIRED(false),
  EVENT_ERASED(false),
  ENDPOINT_DELETED(false),
  /** The delivery was given up so that the rest of its ordering group could go. */
  SKIPPED(false);

  private final boolean retried;

  ErrorCode(boolean retried) {
    this.retried = retried;
  }

  public static ErrorCode of(String code) {
    return valueOf(code.toUpperCase(Locale.ROOT));
  }

  public boolean isRetried() {
    return retried;
  }

  /** Whether a delivery that was given up with this code can never be retried. */
  public boolean isFinal() {
    return this == EVENT_EXPIRED
        || this == EVENT_ERASED
        || this == ENDPOINT_DELETED
        || this == SKIPPED;
  }

  /** The spelling in the API, in logs and in storage. */
  public String code() {
    return Text.code(this);
  }
}
