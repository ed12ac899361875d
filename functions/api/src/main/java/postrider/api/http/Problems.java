package postrider.api.http;

import static java.util.Objects.requireNonNull;

import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.Controller;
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

/** Turns whatever went wrong into a problem reply. */
@Controller
public final class Problems {
  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  @io.micronaut.http.annotation.Error(global = true)
  HttpResponse<?> reply(HttpRequest<?> request, Throwable failure) {
    Problem problem = of(failure);
    MutableHttpResponse<?> reply =
        Call.of(request).isSvix()
            ? SvixProblems.reply(problem, failure instanceof NotFoundException)
            : HttpResponse.status(HttpStatus.valueOf(problem.status()))
                .contentType(MediaType.APPLICATION_JSON_PROBLEM_TYPE)
                .body(problem);
    if (failure instanceof NotAllowedException wrongMethod) {
      reply.header("Allow", allowed(wrongMethod));
    }
    return switch (problem.status()) {
      case 401 -> reply.header("WWW-Authenticate", "Bearer");
      case 503 -> reply.header("Retry-After", "1");
      default -> reply;
    };
  }

  /** What to tell the caller. A fault of ours is logged. */
  public static Problem of(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return Problem.of(refusal);
    }
    if (failure instanceof Unavailable) {
      return Problem.of(503, "unavailable", null, requireNonNull(failure.getMessage()));
    }
    if (failure instanceof NotFoundException) {
      return Problem.of(
          404, "not_found", null, "No such route. GET /openapi.json lists the routes.");
    }
    if (failure instanceof NotAllowedException wrongMethod) {
      return Problem.of(
          405, "method_not_allowed", null, "This path takes only " + allowed(wrongMethod) + ".");
    }
    if (failure instanceof Contention) {
      return Problem.of(
          503,
          "contention",
          null,
          "Too many calls are changing this at once. Nothing was changed: send it again.");
    }
    LOG.error("A call failed", failure);
    return failure instanceof SdkException || failure instanceof CancellationException
        ? Problem.of(
            503,
            "unavailable",
            null,
            "An AWS service failed us. The call may or may not have taken effect: send it again.")
        : Problem.of(
            500,
            "internal_error",
            null,
            "Postrider has a fault. The API function's log has the cause.");
  }

  private static String allowed(NotAllowedException wrongMethod) {
    return String.join(", ", new TreeSet<>(wrongMethod.getAllowedMethods()));
  }
}
