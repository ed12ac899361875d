package postrider.api.job;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.endpoint.EventTypes;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/** The bodies that start jobs. */
final class JobBodies {
  private JobBodies() {}

  /**
   * The times t with {@code since <= t < until}.
   *
   * @param until by default, and at the latest, the job's start
   */
  @Schema(name = "Period")
  record PeriodSchema(Instant since, @Nullable Instant until) {}

  /**
   * Which events to replay: those accepted in a period, or else those in eventIds.
   *
   * @param includeDelivered send delivered ones again, under a new delivery id; always true with
   *     eventIds
   */
  record Replay(
      @Nullable Instant since,
      @Nullable Instant until,
      @Nullable List<String> eventTypes,
      @Nullable Boolean includeDelivered,
      @Nullable List<String> eventIds) {}

  record NewErasure(@Schema(minLength = 1, maxLength = 256) String resourceId) {}

  static Period period(Fields body, Instant now) {
    return Period.ofJob(
        body.time("since").orElseThrow(() -> body.missing("since")), body.time("until"), now);
  }

  static Task.Replay replay(EndpointId endpoint, Fields body, Instant now) {
    body.only("since", "until", "eventTypes", "includeDelivered", "eventIds");
    Optional<List<String>> ids = body.texts("eventIds", 100);
    if (ids.isEmpty()) {
      return new Task.Replay(
          endpoint,
          period(body, now),
          body.texts("eventTypes", EventTypes.MAX_PATTERNS).map(EventTypes::new).orElse(null),
          List.of(),
          body.flag("includeDelivered").orElse(false));
    }
    if (ids.get().isEmpty() || body.names().stream().filter(body::hasValue).count() > 1) {
      throw Refusal.field(
          "eventIds", "must hold 1 to 100 ids, and cannot be given with other fields.");
    }
    List<EventId> events =
        ids.get().stream().distinct().map(id -> EventId.of("eventIds", id)).toList();
    return new Task.Replay(endpoint, null, null, events, true);
  }

  /**
   * The request in a canonical form, for idempotency. It is not taken from the task, whose {@code
   * until} moves with the clock if it was left out or is in the future.
   */
  static Json request(Fields body) {
    return Json.object()
        .put("since", body.time("since").orElse(null))
        .put("until", body.time("until").orElse(null))
        .put("eventTypes", set(body, "eventTypes"))
        .put("eventIds", set(body, "eventIds"))
        .put("includeDelivered", body.flag("includeDelivered").orElse(false));
  }

  private static List<String> set(Fields body, String name) {
    return body.texts(name, Integer.MAX_VALUE).orElse(List.of()).stream()
        .distinct()
        .sorted()
        .toList();
  }
}
