package postrider.api.http;

import io.micronaut.http.HttpStatus;
import io.micronaut.serde.annotation.Serdeable;
import postrider.core.Refusal;

/**
 * An error (RFC 9457).
 *
 * @param code stable, for programs
 * @param detail the cause, for people
 */
@Serdeable.Serializable
public record Problem(String type, String title, int status, String code, String detail) {
  public static Problem of(Refusal refusal) {
    return new Problem(
        "about:blank",
        HttpStatus.getDefaultReason(refusal.status()),
        refusal.status(),
        refusal.code(),
        refusal.detail());
  }
}
