package postrider.api.job;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.JsonOf;
import postrider.api.http.Routes;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.job.Task;
import postrider.service.job.Jobs;

@Controller("/repairs")
@Routes
@Tag(name = "Jobs")
record RepairController(Jobs jobs, Creations creations, Clock clock) {
  /** Runs fan-out again for the events that were accepted in a period. It creates nothing twice. */
  @Post
  @Status(HttpStatus.ACCEPTED)
  JsonOf<JobView> startRepair(
      Access.Admin access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body JobBodies.PeriodBody body) {
    var task = new Task.Repair(body.period(clock.instant()));
    return creations.job(
        IdempotencyKey.of(access, key, task.kind(), body.canonical()),
        task,
        commit -> jobs.start(null, task, commit),
        JobView::of);
  }

  /** Gives a repair's progress. */
  @Get("/{id}")
  JobView getRepair(Access.Admin access, String id) {
    return Optional.of(JobView.of(jobs.get(null, id).job()))
        .filter(job -> job.kind().equals("repair"))
        .orElseThrow(() -> Refusal.notFound("job"));
  }
}
