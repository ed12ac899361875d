package postrider.api.job;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Function;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Text;
import postrider.core.id.EndpointId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.json.Fields;
import postrider.service.Commit;
import postrider.service.Idempotency;
import postrider.service.endpoint.Endpoints;
import postrider.service.erasure.Erasures;
import postrider.service.job.Jobs;
import postrider.service.resending.Resending;
import postrider.store.job.JobStore;

@Controller("/projects/{projectId}")
@Routes
@Tag(name = "Jobs")
record JobController(
    Jobs jobs,
    JobStore store,
    Resending resending,
    Erasures erasures,
    Endpoints endpoints,
    Idempotency idempotency,
    Views views,
    Clock clock) {
  /** Retries each failed delivery to the endpoint that was pending at some time in a period. */
  @Post("/webhook-endpoints/{endpointId}/recover")
  @Status(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = JobView.class)))
  String recover(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = JobBodies.PeriodSchema.class) Fields body) {
    EndpointId id =
        endpoints.get(access.projectId(), endpoints.id(access.projectId(), endpointId)).id();
    var task = new Task.Recover(id, JobBodies.period(body.only("since", "until"), clock.instant()));
    return start(
        access, id, key, body, task, commit -> jobs.start(access.projectId(), task, commit));
  }

  /** Delivers past events that the endpoint has not had, also from before it existed. */
  @Post("/webhook-endpoints/{endpointId}/replay")
  @Status(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = JobView.class)))
  String replay(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = JobBodies.Replay.class) Fields body) {
    EndpointId id =
        endpoints.get(access.projectId(), endpoints.id(access.projectId(), endpointId)).id();
    Task.Replay task = JobBodies.replay(id, body, clock.instant());
    return start(
        access, id, key, body, task, commit -> resending.replay(access.projectId(), task, commit));
  }

  /** Gives a job's progress. */
  @Get("/jobs/{jobId}")
  JobView getJob(Access.Reader access, String jobId) {
    return JobView.of(jobs.get(access.projectId(), jobId).job());
  }

  /** Lists the project's recoveries, replays and erasures. */
  @Get("/jobs")
  Page<JobView> listJobs(Access.Reader access, @RequestBean Paging paging) {
    return Page.of(
        store.list(access.projectId(), paging.request()), stored -> JobView.of(stored.job()));
  }

  /** Ends a recovery or a replay, after any step that is due. What it has queued is still sent. */
  @Post("/jobs/{jobId}/cancel")
  JobView cancelJob(Access.Manager access, String jobId) {
    return JobView.of(
        access.auditLog().of("job.cancel", jobs.cancel(access.projectId(), jobId), Job::id));
  }

  /** Erases every event that was published with this resource id. */
  @Post("/erasures")
  @Status(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = JobView.class)))
  String eraseResource(
      Access.Eraser access,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = JobBodies.NewErasure.class) Fields body) {
    var task =
        new Task.PurgeResource(
            Text.sized("resourceId", body.only("resourceId").text("resourceId"), 256));
    return idempotency.<Job>once(
        key.map(text -> IdempotencyKey.call(text, access, task.kind(), task.resourceId())),
        job -> views.json(JobView.of(job)),
        commit ->
            access
                .auditLog()
                .of(
                    "erasure.start",
                    erasures.eraseResource(access.projectId(), task, commit),
                    Job::id));
  }

  private String start(
      Access.Manager access,
      EndpointId id,
      Optional<String> key,
      Fields body,
      Task task,
      Function<Commit<Job>, Job> start) {
    String request = JobBodies.request(body).put("endpoint", id).toString();
    return idempotency.<Job>once(
        key.map(text -> IdempotencyKey.call(text, access, task.kind(), request)),
        job -> views.json(JobView.of(job)),
        commit -> access.auditLog().of(task.kind() + ".start", start.apply(commit), Job::id));
  }
}
