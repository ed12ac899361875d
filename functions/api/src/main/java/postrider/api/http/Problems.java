package postrider.api.http;

import static java.util.Objects.requireNonNull;

import io.micronaut.http.server.exceptions.NotAllowedException;
import io.micronaut.http.server.exceptions.NotFoundException;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.Unavailable;
import postrider.store.Contention;
import software.amazon.awssdk.core.exception.SdkException;

/** Says what went wrong as a {@link Problem}. */
public final class Problems {
  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  private Problems() {}

  /** What to tell the caller. A fault of ours is logged. */
  public static Problem of(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return Problem.of(refusal);
    }
    if (failure instanceof Unavailable) {
      return Problem.of(503, "unavailable", requireNonNull(failure.getMessage()));
    }
    if (failure instanceof NotFoundException) {
      return Problem.of(404, "not_found", "No such route. GET /openapi.json lists the routes.");
    }
    if (failure instanceof NotAllowedException wrongMethod) {
      return Problem.of(
          405, "method_not_allowed", "This path takes only " + allowed(wrongMethod) + ".");
    }
    if (failure instanceof Contention) {
      String detail =
          "Too many calls are changing this at once. Nothing was changed: send it again.";
      return Problem.of(503, "contention", detail);
    }
    LOG.error("A call failed", failure);
    if (failure instanceof SdkException || failure instanceof CancellationException) {
      String detail =
          "An AWS service failed us. The call may or may not have taken effect: send it again.";
      return Problem.of(503, "unavailable", detail);
    }
    return Problem.of(
        500, "internal_error", "Postrider has a fault. The API function's log has the cause.");
  }

  public static String allowed(NotAllowedException wrongMethod) {
    return String.join(", ", new TreeSet<>(wrongMethod.getAllowedMethods()));
  }
}
