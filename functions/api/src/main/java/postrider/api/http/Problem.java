package postrider.api.http;

import io.micronaut.http.HttpStatus;
import io.micronaut.serde.annotation.Serdeable;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;

/**
 * An error (RFC 9457).
 *
 * @param code stable, for programs
 * @param reason why a credential is no longer valid: expired or revoked
 * @param detail the cause, for people
 */
@Serdeable.Serializable
public record Problem(
    String type, String title, int status, String code, @Nullable String reason, String detail) {
  static Problem of(Refusal refusal) {
    int status =
        switch (refusal.kind()) {
          case INVALID -> 400;
          case UNAUTHORIZED -> 401;
          case FORBIDDEN -> 403;
          case NOT_FOUND -> 404;
          case CONFLICT -> 409;
          case TOO_LARGE -> 413;
        };
    return of(status, refusal.code(), refusal.reason(), refusal.detail());
  }

  static Problem of(int status, String code, String detail) {
    return of(status, code, null, detail);
  }

  private static Problem of(int status, String code, @Nullable String reason, String detail) {
    return new Problem(
        "about:blank", HttpStatus.getDefaultReason(status), status, code, reason, detail);
  }
}
