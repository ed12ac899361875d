package postrider.api.job;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.job.Job;
import postrider.core.job.Period;
import postrider.core.job.Task;
import postrider.core.json.Fields;
import postrider.store.job.JobStore;

@Controller("/repairs")
@Routes
@Tag(name = "Jobs")
final class RepairController {
  private final JobStore jobs;
  private final Clock clock;

  RepairController(JobStore jobs, Clock clock) {
    this.jobs = jobs;
    this.clock = clock;
  }

  /** Runs fan-out again for the events that were accepted in a period. It creates nothing twice. */
  @Post
  @Status(HttpStatus.ACCEPTED)
  JobView startRepair(
      Access.Admin access, @Body @Schema(implementation = PeriodSchema.class) Fields body) {
    Job job =
        jobs.start(
            null, new Task.Repair(Period.read(body.only("since", "until"), clock.instant())));
    access.audit().changed("repair.start", job.id());
    return JobView.of(job);
  }

  /** Gives a repair's progress. */
  @Get("/{id}")
  JobView getRepair(Access.Admin access, String id) {
    return Optional.of(JobView.find(jobs, null, id))
        .filter(job -> job.kind().equals("repair"))
        .orElseThrow(() -> Refusal.notFound("job"));
  }
}
