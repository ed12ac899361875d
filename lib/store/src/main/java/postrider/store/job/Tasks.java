package postrider.store.job;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.endpoint.EventTypes;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/** Converts tasks and their counts to JSON and back. */
final class Tasks {
  private Tasks() {}

  static String json(Task task) {
    Json json = Json.object().put("kind", task.kind());
    Period period = task instanceof Task.ForPeriod timed ? timed.period() : null;
    if (period != null) {
      json.put("since", period.since()).put("until", period.until());
    }
    json.putUnlessNull("endpoint", task instanceof Task.ForEndpoint one ? one.endpoint() : null);
    if (task instanceof Task.Recover recover) {
      json.put("askedSince", recover.asked().since());
    } else if (task instanceof Task.Replay replay) {
      json.put("eventTypes", replay.types() == null ? null : replay.types().patterns())
          .put("eventIds", replay.eventIds())
          .put("includeDelivered", replay.includeDelivered());

    } else if (task instanceof Task.DeferredFanOut fanOut) {
      json.put(
          "events", fanOut.events().stream().map(one -> one.key().value() + one.id()).toList());

    } else if (task instanceof Task.PurgeEvent purge) {
      json.put("event", purge.event().value());
    } else if (task instanceof Task.PurgeResource purge) {
      json.put("resourceId", purge.resourceId());
    } else if (task instanceof Task.Expire expire) {
      json.put("retention", expire.retention().toString());
    } else if (task instanceof Task.PurgeProject purge) {
      json.put("project", purge.project());
    }
    return json.toString();
  }

  static Task parse(String json) {
    Fields in = Fields.of(json);
    return switch (kind(in.text("kind"))) {
      case REPAIR -> new Task.Repair(in.partAs(Period.class));
      case RECOVER -> recover(in, in.partAs(Period.class));
      case REPLAY ->
          new Task.Replay(
              endpoint(in),
              in.hasValue("since") ? in.partAs(Period.class) : null,
              in.texts("eventTypes", EventTypes.MAX_PATTERNS).map(EventTypes::new).orElse(null),
              in.texts("eventIds", 100).orElseThrow().stream().map(EventId::new).toList(),
              in.flag("includeDelivered").orElseThrow());
      case DRAIN -> new Task.BacklogRelease(endpoint(in));
      case SPREAD ->
          new Task.DeferredFanOut(
              in.texts("events", Integer.MAX_VALUE).orElseThrow().stream()
                  .map(Tasks::entry)
                  .toList());
      case RETIRE -> new Task.PurgeEndpoint(endpoint(in));
      case SCRUB -> new Task.PurgeEvent(new EventKey(in.text("event")));
      case ERASURE -> in.partAs(Task.PurgeResource.class);
      case EXPIRE -> new Task.Expire(in.partAs(Period.class), Duration.parse(in.text("retention")));
      case RENEW -> new Task.Renew();
      case UPGRADE -> new Task.Upgrade();
      case ERASE -> in.partAs(Task.PurgeProject.class);
    };
  }

  static @Nullable String json(Map<String, Long> counts) {
    return counts.isEmpty() ? null : Json.of(counts).toString();
  }

  static Map<String, Long> counts(String json) {
    Fields fields = Fields.of(json);
    return fields.each(name -> fields.integer(name, 0, Long.MAX_VALUE).orElseThrow());
  }

  private static Task recover(Fields fields, Period period) {
    var asked = new Period(fields.time("askedSince").orElse(period.since()), period.until());
    return new Task.Recover(endpoint(fields), period, asked);
  }

  private static Task.Kind kind(String name) {
    return Stream.of(Task.Kind.values())
        .filter(kind -> kind.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(() -> new IllegalStateException("A job of an unknown kind: " + name));
  }

  private static Task.DeferredFanOut.Entry entry(String text) {
    var key = new EventKey(text.substring(0, EventKey.LENGTH));
    return new Task.DeferredFanOut.Entry(new EventId(text.substring(EventKey.LENGTH)), key);
  }

  private static EndpointId endpoint(Fields fields) {
    return EndpointId.parse(fields.text("endpoint")).orElseThrow();
  }
}
