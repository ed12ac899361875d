package postrider.store.job;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.EventTypes;
import postrider.core.event.EventId;
import postrider.core.job.Period;
import postrider.core.job.Task;
import postrider.core.json.Fields;
import postrider.core.json.Json;
import postrider.core.project.ProjectId;

/** Tasks to JSON and back. */
final class Tasks {
  private Tasks() {}

  static String json(Task task) {
    Json json = Json.object().put("kind", task.kind());
    if (task instanceof Task.Repair repair) {
      put(json, repair.period());
    } else if (task instanceof Task.Recover recover) {
      put(json, recover.period()).put("endpoint", recover.endpoint());
    } else if (task instanceof Task.Replay replay) {
      put(json, replay.period())
          .put("endpoint", replay.endpoint())
          .put("eventTypes", replay.types() == null ? null : replay.types().patterns())
          .put("eventIds", replay.eventIds())
          .put("includeDelivered", replay.includeDelivered());
    } else if (task instanceof Task.Drain drain) {
      json.put("endpoint", drain.endpoint());
    } else {
      json.put("project", ((Task.Erase) task).project());
    }
    return json.toString();
  }

  static Task parse(String json) {
    Fields fields = Fields.of(json);
    return switch (fields.text("kind")) {
      case "repair" -> new Task.Repair(period(fields).orElseThrow());
      case "recover" -> new Task.Recover(endpoint(fields), period(fields).orElseThrow());
      case "replay" ->
          new Task.Replay(
              endpoint(fields),
              period(fields).orElse(null),
              EventTypes.read(fields).orElse(null),
              fields.texts("eventIds", 100).orElseThrow().stream().map(EventId::new).toList(),
              fields.flag("includeDelivered").orElseThrow());
      case "drain" -> new Task.Drain(endpoint(fields));
      case "erase" -> new Task.Erase(new ProjectId(fields.text("project")));
      default ->
          throw new IllegalStateException("A job of an unknown kind: " + fields.text("kind"));
    };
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
