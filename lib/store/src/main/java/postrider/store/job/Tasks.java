package postrider.store.job;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.endpoint.EventTypes;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/** Converts tasks and their counts to JSON and back. */
final class Tasks {
  private Tasks() {}

  static String json(Task task) {
    Json json = Json.object().put("kind", task.kind());
    if (task instanceof Task.Repair repair) {
      put(json, repair.period());
    } else if (task instanceof Task.Recover recover) {
      put(json, recover.period())
          .put("endpoint", recover.endpoint())
          .put("askedSince", recover.asked().since());
    } else if (task instanceof Task.Replay replay) {
      put(json, replay.period())
          .put("endpoint", replay.endpoint())
          .put("eventTypes", replay.types() == null ? null : replay.types().patterns())
          .put("eventIds", replay.eventIds())
          .put("includeDelivered", replay.includeDelivered());
    } else if (task instanceof Task.BacklogRelease backlogRelease) {
      json.put("endpoint", backlogRelease.endpoint());
    } else if (task instanceof Task.DeferredFanOut deferredFanOut) {
      json.put(
          "events",
          deferredFanOut.events().stream().map(one -> one.key().value() + one.id()).toList());
    } else if (task instanceof Task.PurgeEndpoint purge) {
      json.put("endpoint", purge.endpoint());
    } else if (task instanceof Task.PurgeEvent purge) {
      json.put("event", purge.event().value());
    } else if (task instanceof Task.PurgeResource purge) {
      json.put("resourceId", purge.resourceId());
    } else if (task instanceof Task.Expire expire) {
      put(json, expire.period()).put("retention", expire.retention().toString());
    } else if (task instanceof Task.PurgeProject purge) {
      json.put("project", purge.project());
    }
    return json.toString();
  }

  static Task parse(String json) {
    Fields fields = Fields.of(json);
    return switch (fields.text("kind")) {
      case "repair" -> new Task.Repair(period(fields).orElseThrow());
      case "recover" -> recover(fields, period(fields).orElseThrow());
      case "replay" ->
          new Task.Replay(
              endpoint(fields),
              period(fields).orElse(null),
              fields.texts("eventTypes", EventTypes.MAX_PATTERNS).map(EventTypes::new).orElse(null),
              fields.texts("eventIds", 100).orElseThrow().stream().map(EventId::new).toList(),
              fields.flag("includeDelivered").orElseThrow());
      case "drain" -> new Task.BacklogRelease(endpoint(fields));
      case "spread" ->
          new Task.DeferredFanOut(
              fields.texts("events", Integer.MAX_VALUE).orElseThrow().stream()
                  .map(
                      text ->
                          new Task.DeferredFanOut.Entry(
                              new EventId(text.substring(EventKey.LENGTH)),
                              new EventKey(text.substring(0, EventKey.LENGTH))))
                  .toList());
      case "retire" -> new Task.PurgeEndpoint(endpoint(fields));
      case "scrub" -> new Task.PurgeEvent(new EventKey(fields.text("event")));
      case "erasure" -> new Task.PurgeResource(fields.text("resourceId"));
      case "expire" ->
          new Task.Expire(period(fields).orElseThrow(), Duration.parse(fields.text("retention")));
      case "upgrade" -> new Task.Upgrade();
      case "renew" -> new Task.Renew();
      case "erase" -> new Task.PurgeProject(new ProjectId(fields.text("project")));
      default ->
          throw new IllegalStateException("A job of an unknown kind: " + fields.text("kind"));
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

  private static Json put(Json json, @Nullable Period period) {
    return period == null ? json : json.put("since", period.since()).put("until", period.until());
  }

  private static Optional<Period> period(Fields fields) {
    return fields.time("since").map(since -> new Period(since, fields.time("until").orElseThrow()));
  }

  private static EndpointId endpoint(Fields fields) {
    return EndpointId.parse(fields.text("endpoint")).orElseThrow();
  }
}
