package postrider.runtime;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.json.Json;
import postrider.runtime.settings.Variables;

/**
 * Counts for CloudWatch, as log lines in its embedded metric format. The stack is the only
 * dimension: one for each tenant would be billed as a metric for each tenant.
 */
@Singleton
public record Metrics(Variables variables, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);

  /** Writes one record, in which each metric counts as often as it is named. */
  public void count(Collection<String> names) {
    write(
        names.stream()
            .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting())));
  }

  /** Writes a data point that adds nothing to the metric's sum. */
  public void zero(String name) {
    write(Map.of(name, 0L));
  }

  private void write(Map<String, Long> counts) {
    Optional<String> stack = variables.get("POSTRIDER_STACK");
    if (stack.isEmpty() || counts.isEmpty()) {
      return;
    }
    List<?> metrics = counts.keySet().stream().map(name -> Map.of("Name", name)).toList();
    Json directive =
        Json.object()
            .put("Namespace", "Postrider")
            .put("Dimensions", List.of(List.of("Stack")))
            .put("Metrics", metrics);
    Json aws =
        Json.object().put("Timestamp", clock.millis()).put("CloudWatchMetrics", List.of(directive));
    var line = LOG.atInfo().addKeyValue("_aws", aws).addKeyValue("Stack", stack.get());
    for (var count : counts.entrySet()) {
      line = line.addKeyValue(count.getKey(), count.getValue());
    }
    line.log("metrics");
  }
}
