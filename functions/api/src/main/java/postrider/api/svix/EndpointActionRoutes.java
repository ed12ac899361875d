package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import postrider.api.access.Access;
import postrider.api.http.Call;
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
import postrider.runtime.json.Fields;
import postrider.service.Commit;
import postrider.service.Idempotency;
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
    Idempotency idempotency,
    DeliveryPolicy policy,
    Clock clock) {
  /** Svix can send this type even though it is not in the catalog. */
  private static final CatalogEntry PING =
      new CatalogEntry(new EventType("svix.ping"), null, null, "{\"success\":true}", false);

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
    Fields body = call.body();
    Optional<String> key = EndpointBodies.secret(body, "key");
    Duration grace =
        Duration.ofSeconds(body.integer("gracePeriodSeconds", 0, 2_592_000).orElse(86_400L));
    var unused =
        idempotency.<EndpointWithSecrets>once(
            call.once(access, "rotate " + id),
            withSecrets -> "{}",
            commit ->
                access
                    .auditLog()
                    .of(
                        "endpoint.rotateSecret",
                        endpoints.rotateSecretWithOverlap(
                            access.projectId(), id, key, grace, commit),
                        withSecrets -> id));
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
      throw Refusal.invalid("invalid_query", "'since' is after 'until'.");
    }
    DeliveryStats.Page page =
        stats.page(
            access.projectId(),
            Optional.of(id),
            Period.served(since, until, Duration.ofDays(28), policy.retention(), now),
            ZoneOffset.UTC,
            null,
            now);
    if (page.nextCursor() != null) {
      throw Refusal.invalid(
          "invalid_query",
          "There are too many to count. Give a 'since' of "
              + Times.format(page.stats().period().since())
              + " or later.");
    }
    return Json.object()
        .put("success", page.stats().total(Stats.Counts::delivered))
        .put("pending", page.stats().total(Stats.Counts::pending))
        .put("fail", page.stats().total(Stats.Counts::failed))
        .put("sending", 0)
        .put("canceled", 0)
        .toString();
  }

  @Post("/recover")
  @Status(HttpStatus.ACCEPTED)
  String recover(Access.Manager access, String endpointId, SvixCall call) {
    var task = new Task.Recover(svixEndpoints.get(access, endpointId).id(), period(call));
    return start(
        access,
        call,
        task,
        task.endpoint(),
        commit -> jobs.start(access.projectId(), task, commit));
  }

  @Post("/replay-missing")
  @Status(HttpStatus.ACCEPTED)
  String replayMissing(Access.Manager access, String endpointId, SvixCall call) {
    var task =
        new Task.Replay(
            svixEndpoints.get(access, endpointId).id(), period(call), null, List.of(), false);
    return start(
        access,
        call,
        task,
        task.endpoint(),
        commit -> resending.replay(access.projectId(), task, commit));
  }

  @Post("/send-example")
  String sendExample(Access.Manager access, String endpointId, SvixCall call) {
    EndpointId id = svixEndpoints.get(access, endpointId).id();
    Fields body = call.body();
    var unusedIndex = body.integer("exampleIndex", 0, 0);
    EventType type = EventType.of("eventType", body.text("eventType"));
    CatalogEntry entry =
        type.equals(PING.name())
            ? PING
            : catalog.find(type).orElseThrow(() -> Refusal.notFound("event type"));
    return idempotency.<EventHeader>once(
        call.once(access, "test " + id),
        test -> Messages.view(test, test.occurredAt(), Optional.empty()).toString(),
        commit ->
            access
                .auditLog()
                .of(
                    "endpoint.test",
                    endpoints.test(access.projectId(), id, Optional.of(entry), commit),
                    test -> id));
  }

  private String start(
      Access.Manager access,
      SvixCall call,
      Task task,
      EndpointId id,
      Function<Commit<Job>, Job> start) {
    return idempotency.<Job>once(
        call.once(access, task.kind() + " " + id),
        job ->
            Json.object()
                .put("id", job.id())
                .put("status", "running")
                .put("task", "endpoint." + task.kind())
                .put("updatedAt", job.createdAt())
                .toString(),
        commit -> access.auditLog().of(task.kind() + ".start", start.apply(commit), Job::id));
  }

  private Period period(SvixCall call) {
    Fields body = call.body();
    return Period.ofJob(
        body.time("since").orElseThrow(() -> body.missing("since")),
        body.time("until"),
        clock.instant());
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
