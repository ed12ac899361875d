package postrider.api.job;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.id.EndpointId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.service.endpoint.Endpoints;
import postrider.service.erasure.Erasures;
import postrider.service.job.Jobs;
import postrider.service.resending.Resending;
import postrider.store.job.JobStore;

@Controller
@Tag(name = "Jobs")
record JobController(
    Jobs jobs,
    JobStore store,
    Resending resending,
    Erasures erasures,
    Endpoints endpoints,
    Creations creations,
    Clock clock) {
  private static final String PROJECT = "/projects/{projectId}";

  /** Retries each failed delivery to the endpoint that was pending at some time in a period. */
  @Post(PROJECT + "/webhook-endpoints/{endpointId}/recover")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<JobView> recover(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body JobBodies.PeriodBody body) {
    EndpointId id = endpoints.get(access.projectId(), endpointId).id();
    var task = new Task.Recover(id, body.period(clock.instant()));
    return creations.job(
        IdempotencyKey.of(access, key, task.kind(), body.canonical().put("endpoint", id)),
        task,
        commit -> jobs.start(access.projectId(), task, commit),
        JobView::of);
  }

  /** Delivers past events that the endpoint has not had, also from before it existed. */
  @Post(PROJECT + "/webhook-endpoints/{endpointId}/replay")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<JobView> replay(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body JobBodies.Replay body) {
    EndpointId id = endpoints.get(access.projectId(), endpointId).id();
    Task.Replay task = body.task(id, clock.instant());
    return creations.job(
        IdempotencyKey.of(access, key, task.kind(), body.canonical().put("endpoint", id)),
        task,
        commit -> resending.replay(access.projectId(), task, commit),
        JobView::of);
  }

  /** Gives a job's progress. */
  @Get(PROJECT + "/jobs/{jobId}")
  JobView getJob(Access.Reader access, String jobId) {
    return JobView.of(jobs.get(access.projectId(), jobId).job());
  }

  /** Lists the project's recoveries, replays and erasures. */
  @Get(PROJECT + "/jobs")
  Page<JobView> listJobs(Access.Reader access, @RequestBean Paging paging) {
    return Page.of(
        store.list(access.projectId(), paging.request()), stored -> JobView.of(stored.job()));
  }

  /** Ends a recovery or a replay, after any step that is due. What it has queued is still sent. */
  @Post(PROJECT + "/jobs/{jobId}/cancel")
  JobView cancelJob(Access.Manager access, String jobId) {
    Job job = jobs.cancel(access.projectId(), jobId);
    access.auditLog().changed("job.cancel", job.id());
    return JobView.of(job);
  }

  /** Erases every event that was published with this resource id. */
  @Post(PROJECT + "/erasures")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<JobView> eraseResource(
      Access.Eraser access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body JobBodies.NewErasure body) {
    var task = new Task.PurgeResource(body.resourceId());
    return creations.job(
        IdempotencyKey.of(access, key, task.kind(), task.resourceId()),
        task,
        commit -> erasures.eraseResource(access.projectId(), task, commit),
        JobView::of);
  }

  /** Runs fan-out again for the events that were accepted in a period. It creates nothing twice. */
  @Post("/repairs")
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
  @Get("/repairs/{id}")
  JobView getRepair(Access.Admin access, String id) {
    return Optional.of(JobView.of(jobs.get(null, id).job()))
        .filter(job -> job.kind().equals("repair"))
        .orElseThrow(() -> Refusal.notFound("job"));
  }
}
