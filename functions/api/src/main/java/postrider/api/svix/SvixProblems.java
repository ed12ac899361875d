package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.server.exceptions.NotFoundException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import postrider.api.http.Problem;
import postrider.core.Refusal;
import postrider.core.json.Json;

/** A problem, as Svix's clients expect it. */
public final class SvixProblems {
  /** The fields whose rules are shared with the native API, and which Svix calls differently. */
  private static final Map<String, String> FIELD_NAMES =
      Map.of(
          "alias", "uid", "id", "uid", "type", "eventType", "data", "payload", "schema", "schemas");

  private SvixProblems() {}

  public static MutableHttpResponse<String> reply(Problem problem, Throwable failure) {
    String detail =
        failure instanceof NotFoundException
            ? "Postrider does not have this operation of Svix's, or the server's URL was given with /api/v1 at its end."
            : problem.detail();
    var location =
        new ArrayList<>(
            List.of(problem.code().matches("invalid_query|period_not_kept") ? "query" : "body"));
    if (failure instanceof Refusal refusal && refusal.fieldName().isPresent()) {
      String field = refusal.fieldName().map(ours -> FIELD_NAMES.getOrDefault(ours, ours)).get();
      detail = refusal.withFieldName(field).detail();
      location.addAll(List.of(field.split("\\.")));
    }
    if (problem.status() != 400) {
      return reply(
          problem.status(), Json.object().put("code", code(problem)).put("detail", detail));
    }
    Json error = Json.object().put("loc", location).put("msg", detail).put("type", "value_error");
    return reply(422, Json.object().put("detail", List.of(error)));
  }

  private static MutableHttpResponse<String> reply(int status, Json body) {
    return HttpResponse.status(HttpStatus.valueOf(status))
        .contentType(MediaType.APPLICATION_JSON_TYPE)
        .body(body.toString());
  }

  private static String code(Problem problem) {
    return switch (problem.status()) {
      case 401 -> "authentication_failed";
      case 403 -> "insufficient access";
      case 409 ->
          problem.code().matches("event_type_exists|limit_reached") ? problem.code() : "conflict";
      case 500 -> "server_error";
      default -> problem.code();
    };
  }
}
