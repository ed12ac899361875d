package postrider.api.job;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.job.Jobs;

@Controller("/repairs")
@Routes
@Tag(name = "Jobs")
record RepairController(Jobs jobs, Idempotency idempotency, Views views, Clock clock) {
  /** Runs fan-out again for the events that were accepted in a period. It creates nothing twice. */
  @Post
  @Status(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = JobView.class)))
  String startRepair(
      Access.Admin access,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = JobBodies.PeriodSchema.class) Fields body) {
    var task = new Task.Repair(JobBodies.period(body.only("since", "until"), clock.instant()));
    String request = JobBodies.request(body).toString();
    return idempotency.<Job>once(
        key.map(text -> IdempotencyKey.call(text, access, task.kind(), request)),
        job -> views.json(JobView.of(job)),
        commit -> access.auditLog().of("repair.start", jobs.start(null, task, commit), Job::id));
  }

  /** Gives a repair's progress. */
  @Get("/{id}")
  JobView getRepair(Access.Admin access, String id) {
    return Optional.of(JobView.of(jobs.get(null, id).job()))
        .filter(job -> job.kind().equals("repair"))
        .orElseThrow(() -> Refusal.notFound("job"));
  }
}
