package postrider.api.job;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.job.Job;
import postrider.core.job.Task;

/**
 * Bulk work that goes on in the background.
 *
 * @param endpointId the endpoint of a recovery or a replay
 * @param since the start of its period, which reaches back no further than the retention; an
 *     erasure and a replay of eventIds have none
 * @param until the end of its period, which is the job's start at the latest
 * @param cancelled a cancelled job is done, or will be after the step that is due
 * @param processed how many deliveries this job has made or retried so far; for an erasure, the
 *     events that it has erased, or found erased on arrival
 * @param skipped how many it has left alone, by reason
 */
@Serdeable.Serializable
@Schema(name = "Job")
record JobView(
    String id,
    @Schema(
            type = "string",
            allowableValues = {"recover", "replay", "repair", "erasure"})
        String kind,
    @Schema(
            type = "string",
            allowableValues = {"running", "done"})
        String status,
    @Nullable String endpointId,
    @Nullable Instant since,
    @Nullable Instant until,
    boolean cancelled,
    long processed,
    Map<String, Long> skipped,
    Instant createdAt,
    @Nullable Instant finishedAt) {
  static JobView of(Job job) {
    Period period = periodOf(job.task());
    return new JobView(
        job.id(),
        job.task().kind(),
        job.isDone() ? "done" : "running",
        endpointOf(job.task()),
        period == null ? null : period.since(),
        period == null ? null : period.until(),
        job.cancelled(),
        job.counts().processed(),
        job.counts().skipped(),
        job.createdAt(),
        job.isDone() ? job.dueAt() : null);
  }

  private static @Nullable String endpointOf(Task task) {
    if (task instanceof Task.Recover recover) {
      return recover.endpoint().toString();
    }
    return task instanceof Task.Replay replay ? replay.endpoint().toString() : null;
  }

  private static @Nullable Period periodOf(Task task) {
    if (task instanceof Task.Recover recover) {
      return recover.period();
    }
    if (task instanceof Task.Repair repair) {
      return repair.period();
    }
    return task instanceof Task.Replay replay ? replay.period() : null;
  }
}
