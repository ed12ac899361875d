package postrider.api.http;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.json.Json;

/** A problem, as Svix's clients expect it. */
final class SvixProblems {
  private static final Map<String, String> SVIX_FIELD_NAMES =
      Map.of(
          "'alias'",
          "'uid'",
          "'type'",
          "'eventType'",
          "'data'",
          "'payload'",
          "'schema'",
          "'schemas'",
          "project 'id'",
          "'uid'");
  private static final Pattern FIELD = Pattern.compile("'([\\w.]+)'");

  private SvixProblems() {}

  static MutableHttpResponse<String> reply(Problem problem, boolean noSuchRoute) {
    String detail =
        noSuchRoute
            ? "Postrider does not have this operation of Svix's, or the server's URL was given with /api/v1 at its end."
            : problem.detail();
    for (var name : SVIX_FIELD_NAMES.entrySet()) {
      detail = detail.replace(name.getKey(), name.getValue());
    }
    boolean invalid = problem.status() == 400;
    return HttpResponse.<String>status(
            invalid ? HttpStatus.UNPROCESSABLE_ENTITY : HttpStatus.valueOf(problem.status()))
        .contentType(MediaType.APPLICATION_JSON_TYPE)
        .body(
            (invalid
                    ? validation(problem, detail)
                    : Json.object().put("code", code(problem)).put("detail", detail))
                .toString());
  }

  /** Each refusal names its field first. */
  private static Json validation(Problem problem, String detail) {
    Matcher field = FIELD.matcher(detail);
    String part = problem.code().matches("invalid_query|period_not_kept") ? "query" : "body";
    List<String> location =
        field.find() ? List.of((part + "." + field.group(1)).split("\\.")) : List.of(part);
    return Json.object()
        .put(
            "detail",
            List.of(
                Json.object().put("loc", location).put("msg", detail).put("type", "value_error")));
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
