package postrider.api.http;

import static java.util.Objects.requireNonNull;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.server.exceptions.NotAllowedException;
import io.micronaut.http.server.exceptions.NotFoundException;
import io.micronaut.serde.annotation.Serdeable;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.Unavailable;
import postrider.store.Contention;
import software.amazon.awssdk.core.exception.SdkException;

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
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  /** What to tell the caller. A fault of ours is logged. */
  public static Problem of(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return of(refusal);
    }
    if (failure instanceof Unavailable) {
      return of(503, "unavailable", requireNonNull(failure.getMessage()));
    }
    if (failure instanceof NotFoundException) {
      return of(404, "not_found", "No such route. GET /openapi.json lists the routes.");
    }
    if (failure instanceof NotAllowedException wrongMethod) {
      return of(405, "method_not_allowed", "This path takes only " + allowed(wrongMethod) + ".");
    }
    if (failure instanceof Contention) {
      String detail =
          "Too many calls are changing this at once. Nothing was changed: send it again.";
      return of(503, "contention", detail);
    }
    LOG.error("A call failed", failure);
    if (failure instanceof SdkException || failure instanceof CancellationException) {
      String detail =
          "An AWS service failed us. The call may or may not have taken effect: send it again.";
      return of(503, "unavailable", detail);
    }
    return of(
        500, "internal_error", "Postrider has a fault. The API function's log has the cause.");
  }

  public static String allowed(NotAllowedException wrongMethod) {
    return String.join(", ", new TreeSet<>(wrongMethod.getAllowedMethods()));
  }

  private static Problem of(Refusal refusal) {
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

  private static Problem of(int status, String code, String detail) {
    return of(status, code, null, detail);
  }

  private static Problem of(int status, String code, @Nullable String reason, String detail) {
    return new Problem(
        "about:blank", HttpStatus.getDefaultReason(status), status, code, reason, detail);
  }
}
