package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.validation.constraints.Max;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.api.http.JsonOf;
import postrider.api.idempotency.Creations;
import postrider.api.job.JobBodies;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Stats;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.runtime.json.PatchField;
import postrider.service.Commit;
import postrider.service.endpoint.Endpoints;
import postrider.service.job.Jobs;
import postrider.service.resending.Resending;
import postrider.store.delivery.DeliveryStats;
import postrider.store.event.CatalogStore;

@Controller(Call.SVIX + "/app/{appId}/endpoint/{endpointId}")
@Hidden
record EndpointActionRoutes(
    SvixEndpoints svixEndpoints,
    Endpoints endpoints,
    Jobs jobs,
    Resending resending,
    CatalogStore catalog,
    DeliveryStats stats,
    Creations creations,
    DeliveryPolicy policy,
    Clock clock) {
  /** Svix can send this type even though it is not in the catalog. */
  private static final CatalogEntry PING =
      new CatalogEntry(new EventType("svix.ping"), null, null, "{\"success\":true}", false);

  private record Rotation(
      PatchField<String> key, @Max(2_592_000) Optional<Long> gracePeriodSeconds) {}

  private record Example(@Max(0) Optional<Integer> exampleIndex, EventType eventType) {}

  @Get("/secret")
  String secret(Access.Manager access, String endpointId) {
    EndpointWithSecrets withSecrets = svixEndpoints.getWithSecrets(access, endpointId);
    requireCreatedViaSvix(withSecrets.endpoint());
    access.auditLog().changed("endpoint.readSecret", withSecrets.endpoint().id());
    return Json.object().put("key", withSecrets.secrets().newest().text()).toString();
  }

  @Post("/secret/rotate")
  HttpResponse<String> rotate(Access.Manager access, String endpointId, SvixCall call) {
    EndpointId id = requireCreatedViaSvix(svixEndpoints.get(access, endpointId)).id();
    Rotation body = call.body(Rotation.class);
    Optional<String> key = body.key().value().map(text -> EndpointBodies.secret("key", text));
    Duration grace = Duration.ofSeconds(body.gracePeriodSeconds().orElse(86_400L));
    creations.once(
        call.once(access, "rotate " + id),
        (Commit<EndpointWithSecrets> commit) ->
            endpoints.rotateSecretWithOverlap(access.projectId(), id, key, grace, commit),
        "endpoint.rotateSecret",
        made -> id,
        made -> Json.object());
    return call.readsRotatedSecret()
        ? HttpResponse.ok(secret(access, endpointId))
        : HttpResponse.noContent();
  }

  @Get("/stats")
  String stats(Access.Reader access, String endpointId, SvixCall call) {
    EndpointId id = svixEndpoints.get(access, endpointId).id();
    Instant now = clock.instant();
    Optional<Instant> since = call.time("since");
    Optional<Instant> until = call.time("until");
    if (since.isPresent() && until.filter(since.get()::isAfter).isPresent()) {
      throw Refusal.field("since", "is after 'until'.").withCode("invalid_query");
    }
    Period period = Period.served(since, until, Duration.ofDays(28), policy.retention(), now);
    var page = stats.page(access.projectId(), Optional.of(id), period, ZoneOffset.UTC, null, now);
    if (page.nextCursor() != null) {
      String later = Times.format(page.stats().period().since());
      String why = "There are too many to count. Give a 'since' of " + later + " or later.";
      throw Refusal.invalid("invalid_query", why).about("since");
    }
    return Json.object()
        .put("success", page.stats().total(Stats.StatsBucket::delivered))
        .put("pending", page.stats().total(Stats.StatsBucket::pending))
        .put("fail", page.stats().total(Stats.StatsBucket::failed))
        .put("sending", 0)
        .put("canceled", 0)
        .toString();
  }

  @Post("/recover")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<Json> recover(Access.Manager access, String endpointId, SvixCall call) {
    var task = new Task.Recover(svixEndpoints.get(access, endpointId).id(), period(call));
    return creations.job(
        call.once(access, task.kind() + " " + task.endpoint()),
        task,
        commit -> jobs.start(access.projectId(), task, commit),
        EndpointActionRoutes::view);
  }

  @Post("/replay-missing")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<Json> replayMissing(Access.Manager access, String endpointId, SvixCall call) {
    var task =
        new Task.Replay(
            svixEndpoints.get(access, endpointId).id(), period(call), null, List.of(), false);
    return creations.job(
        call.once(access, task.kind() + " " + task.endpoint()),
        task,
        commit -> resending.replay(access.projectId(), task, commit),
        EndpointActionRoutes::view);
  }

  @Post("/send-example")
  JsonOf<Json> sendExample(Access.Manager access, String endpointId, SvixCall call) {
    EndpointId id = svixEndpoints.get(access, endpointId).id();
    EventType type = call.body(Example.class).eventType();
    CatalogEntry entry =
        type.equals(PING.name())
            ? PING
            : catalog.find(type).orElseThrow(() -> Refusal.notFound("event type"));
    return creations.once(
        call.once(access, "test " + id),
        (Commit<EventHeader> commit) ->
            endpoints.test(access.projectId(), id, Optional.of(entry), commit),
        "endpoint.test",
        test -> id,
        test -> Messages.view(test, test.occurredAt(), Optional.empty()));
  }

  private static Json view(Job job) {
    return Json.object()
        .put("id", job.id())
        .put("status", "running")
        .put("task", "endpoint." + job.task().kind())
        .put("updatedAt", job.createdAt());
  }

  private Period period(SvixCall call) {
    return call.body(JobBodies.PeriodBody.class).period(clock.instant());
  }

  /** The native API promises that an endpoint's secret is shown only once. */
  private static Endpoint requireCreatedViaSvix(Endpoint endpoint) {
    if (endpoint.labels().svix() == null) {
      throw Refusal.forbidden(
          "The endpoint was not made through this API, so its secret cannot be read or rotated here.");
    }
    return endpoint;
  }
}
