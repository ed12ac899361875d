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
    Period period = job.task() instanceof Task.ForPeriod timed ? timed.period() : null;
    return new JobView(
        job.id(),
        job.task().kind(),
        job.isDone() ? "done" : "running",
        job.task() instanceof Task.ForEndpoint one ? one.endpoint().toString() : null,
        period == null ? null : period.since(),
        period == null ? null : period.until(),
        job.cancelled(),
        job.counts().processed(),
        job.counts().skipped(),
        job.createdAt(),
        job.isDone() ? job.dueAt() : null);
  }
}
