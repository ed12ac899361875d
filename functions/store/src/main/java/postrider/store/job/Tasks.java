package postrider.store.job;

import postrider.core.job.Period;
import postrider.core.job.Task;
import postrider.core.json.Fields;
import postrider.core.json.Json;

/** Tasks to JSON and back. */
final class Tasks {
  private Tasks() {}

  static String json(Task task) {
    Json json = Json.object().put("kind", task.kind());
    if (task instanceof Task.Repair repair) {
      put(json, repair.period());
    }
    return json.toString();
  }

  static Task parse(String json) {
    Fields fields = Fields.of(json);
    return switch (fields.text("kind")) {
      case "repair" -> new Task.Repair(period(fields));
      default ->
          throw new IllegalStateException("A job of an unknown kind: " + fields.text("kind"));
    };
  }

  private static Json put(Json json, Period period) {
    return json.put("since", period.since()).put("until", period.until());
  }

  private static Period period(Fields fields) {
    return new Period(fields.time("since").orElseThrow(), fields.time("until").orElseThrow());
  }
}
