package postrider.api;

import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.server.exceptions.NotAllowedException;
import postrider.api.http.Call;
import postrider.api.http.Problem;
import postrider.api.svix.SvixProblems;

/** Answers every failed call, in the form that its API promises. */
@Controller
final class ErrorHandler {
  @io.micronaut.http.annotation.Error(global = true)
  HttpResponse<?> reply(HttpRequest<?> request, Throwable failure) {
    Problem problem = Problem.of(failure);
    MutableHttpResponse<?> reply =
        Call.of(request).isSvix()
            ? SvixProblems.reply(problem, failure)
            : HttpResponse.status(HttpStatus.valueOf(problem.status()))
                .contentType(MediaType.APPLICATION_JSON_PROBLEM_TYPE)
                .body(problem);
    if (failure instanceof NotAllowedException wrongMethod) {
      reply.header("Allow", Problem.allowed(wrongMethod));
    }
    return switch (problem.status()) {
      case 401 -> reply.header("WWW-Authenticate", "Bearer");
      case 503 -> reply.header("Retry-After", "1");
      default -> reply;
    };
  }
}
