package postrider.core.job;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How many items a job has processed, and how many it has skipped.
 *
 * @param skipped counts by reason
 */
public record JobCounts(long processed, Map<String, Long> skipped) {
  public static final JobCounts NONE = of(0);

  public static JobCounts of(long processed) {
    return new JobCounts(processed, Map.of());
  }

  public static JobCounts skipping(String reason) {
    return new JobCounts(0, Map.of(reason, 1L));
  }

  public static JobCounts sum(Stream<JobCounts> parts) {
    return parts.reduce(NONE, JobCounts::plus);
  }

  public JobCounts plus(JobCounts more) {
    var reasons = new TreeMap<>(skipped);
    more.skipped.forEach((reason, count) -> reasons.merge(reason, count, Long::sum));
    return new JobCounts(processed + more.processed, reasons);
  }
}
