package postrider.core.job;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The result of one step of a job.
 *
 * @param checkpoint where the next step starts, in the task's own terms; null if the job is done
 * @param pause how long the next step waits at least
 * @param rateLimit the limit under which the next step reserves its slot, if the job is a project's
 */
public record Progress(
    JobCounts counts, @Nullable String checkpoint, Duration pause, JobRateLimit rateLimit) {
  /** With a bounded step, this pause is what paces a job. */
  public static final Duration PACE = Duration.ofSeconds(1);

  public static final Progress DONE = to(null, JobCounts.NONE);

  /** Uses the bulk rate limit. A step that has only read continues with no pause. */
  public Progress(JobCounts counts, @Nullable String checkpoint, Duration pause) {
    this(counts, checkpoint, pause, pause.isZero() ? JobRateLimit.BULK_READING : JobRateLimit.BULK);
  }

  /** Continues from the checkpoint at the default pace, or ends if that is null. */
  public static Progress to(@Nullable String checkpoint, JobCounts counts) {
    return new Progress(counts, checkpoint, PACE);
  }

  public Progress in(JobRateLimit other) {
    return new Progress(counts, checkpoint, pause, other);
  }
}
