package postrider.api.job;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.store.deployment.Checkpoints;

@Controller("/status")
@Tag(name = "Jobs")
record StatusController(Checkpoints checkpoints, Clock clock) {
  /**
   * The state of the background work.
   *
   * @param secondsSinceSweep the time since the sweeper last finished with no fault; null before
   *     the first
   */
  @Serdeable
  record StackStatus(@Nullable Long secondsSinceSweep) {}

  /** Says whether the sweeper is running, which it does each minute. */
  @Get
  StackStatus getStatus(Access.AllProjectsReader access) {
    var since = checkpoints.lastSweep().map(last -> Duration.between(last, clock.instant()));
    return new StackStatus(since.map(time -> Math.max(0, time.toSeconds())).orElse(null));
  }
}
