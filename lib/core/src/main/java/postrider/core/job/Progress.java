package postrider.core.job;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one step of a job came to.
 *
 * @param checkpoint where the next step starts, in the task's own terms; null if the job is done
 * @param pause how long the next step waits at least
 * @param rateLimit where the next step then waits for its turn, if the job is a project's
 */
public record Progress(
    JobCounts counts, @Nullable String checkpoint, Duration pause, JobRateLimit rateLimit) {
  /** With a bounded step, this pause is what paces a job. */
  public static final Duration PACE = Duration.ofSeconds(1);

  /** For bulk work. A step that has only read goes on with no pause. */
  public Progress(JobCounts counts, @Nullable String checkpoint, Duration pause) {
    this(counts, checkpoint, pause, pause.isZero() ? JobRateLimit.BULK_READING : JobRateLimit.BULK);
  }

  /** Goes on from the checkpoint at the usual pace, or ends if that is null. */
  public static Progress to(@Nullable String checkpoint, JobCounts counts) {
    return new Progress(counts, checkpoint, PACE);
  }

  public Progress in(JobRateLimit other) {
    return new Progress(counts, checkpoint, pause, other);
  }
}
