package postrider.api.job;

import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.endpoint.EventTypes;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.job.Task;
import postrider.core.json.Json;

/** The bodies that start jobs. */
public final class JobBodies {
  private JobBodies() {}

  /**
   * The times t with {@code since <= t < until}.
   *
   * @param until by default, and at the latest, the job's start
   */
  @Schema(name = "PeriodSchema")
  public record PeriodBody(Instant since, Optional<Instant> until) {
    public Period period(Instant now) {
      return Period.ofJob(since, until, now);
    }

    Json canonical() {
      return new Replay(
              Optional.of(since), until, Optional.empty(), Optional.empty(), Optional.empty())
          .canonical();
    }
  }

  /**
   * Which events to replay: those accepted in a period, or else those in eventIds.
   *
   * @param includeDelivered send delivered ones again, under a new delivery id; always true with
   *     eventIds
   */
  record Replay(
      Optional<Instant> since,
      Optional<Instant> until,
      @Size(max = EventTypes.MAX_PATTERNS) Optional<List<String>> eventTypes,
      Optional<Boolean> includeDelivered,
      @Size(max = 100) Optional<List<EventId>> eventIds) {
    Task.Replay task(EndpointId endpoint, Instant now) {
      if (eventIds.isEmpty()) {
        Period period =
            Period.ofJob(since.orElseThrow(() -> Refusal.required("since")), until, now);
        EventTypes types = eventTypes.map(EventTypes::new).orElse(null);
        return new Task.Replay(endpoint, period, types, List.of(), includeDelivered.orElse(false));
      }
      if (eventIds.get().isEmpty()
          || Stream.of(since, until, eventTypes, includeDelivered).anyMatch(Optional::isPresent)) {
        throw Refusal.field(
            "eventIds", "must hold 1 to 100 ids, and cannot be given with other fields.");
      }
      return new Task.Replay(
          endpoint, null, null, eventIds.get().stream().distinct().toList(), true);
    }

    /**
     * The request in a canonical form, for idempotency. It is not taken from the task, whose {@code
     * until} moves with the clock if it was left out or is in the future.
     */
    Json canonical() {
      return Json.object()
          .put("since", since.orElse(null))
          .put("until", until.orElse(null))
          .put("eventTypes", sorted(eventTypes))
          .put("eventIds", sorted(eventIds))
          .put("includeDelivered", includeDelivered.orElse(false));
    }

    private static List<String> sorted(Optional<? extends List<?>> given) {
      Stream<String> all = given.stream().flatMap(List::stream).map(Object::toString);
      return all.distinct().sorted().toList();
    }
  }

  record NewErasure(@Size(min = 1, max = 256) String resourceId) {}
}
