package postrider.api.delivery;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.serde.annotation.SerdeImport;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Query;
import postrider.core.Period;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Stats;
import postrider.core.id.EndpointId;
import postrider.service.endpoint.Endpoints;
import postrider.store.delivery.DeliveryStats;

@Controller("/projects/{projectId}")
@Tag(name = "Deliveries")
@SerdeImport(Stats.StatsBucket.class)
record StatsController(
    DeliveryStats stats, Endpoints endpoints, DeliveryPolicy policy, Clock clock) {
  private static final Duration DEFAULT_PERIOD = Duration.ofHours(24);

  /**
   * Delivery counts for the events that were accepted between since and until.
   *
   * @param since the start of the counted period, limited by the retention and by what this page
   *     covers
   * @param keptSince the earliest time that can be counted
   * @param buckets oldest first
   * @param nextCursor set only if there were millions of deliveries: add the next page's figures to
   *     these
   */
  @Serdeable.Serializable
  @Schema(name = "Stats")
  record View(
      long delivered,
      long failed,
      long pending,
      Instant since,
      Instant until,
      Instant keptSince,
      long bucketSeconds,
      List<Stats.StatsBucket> buckets,
      @Nullable String nextCursor) {}

  /**
   * Counts the project's deliveries, by default of the last 24 hours.
   *
   * @param timeZone the time zone of the buckets' hours and days, such as Europe/Berlin; UTC by
   *     default
   */
  @Get("/stats")
  View getProjectStats(
      Access.Reader access,
      @QueryValue Optional<Instant> since,
      @QueryValue Optional<Instant> until,
      @QueryValue Optional<String> timeZone,
      @QueryValue Optional<String> cursor) {
    return view(access, Optional.empty(), since, until, timeZone, cursor);
  }

  /**
   * Counts the endpoint's deliveries, by default of the last 24 hours.
   *
   * @param timeZone the time zone of the buckets' hours and days, such as Europe/Berlin; UTC by
   *     default
   */
  @Get("/webhook-endpoints/{endpointId}/stats")
  View getEndpointStats(
      Access.Reader access,
      String endpointId,
      @QueryValue Optional<Instant> since,
      @QueryValue Optional<Instant> until,
      @QueryValue Optional<String> timeZone,
      @QueryValue Optional<String> cursor) {
    EndpointId id = endpoints.get(access.projectId(), endpointId).id();
    return view(access, Optional.of(id), since, until, timeZone, cursor);
  }

  private View view(
      Access.Reader access,
      Optional<EndpointId> endpoint,
      Optional<Instant> since,
      Optional<Instant> until,
      Optional<String> timeZone,
      Optional<String> cursor) {
    Query.requireInOrder(since, until);
    ZoneId zone = Query.zone(timeZone);
    Instant now = clock.instant();
    Period period = Period.served(since, until, DEFAULT_PERIOD, policy.retention(), now);
    DeliveryStats.Page page =
        stats.page(access.projectId(), endpoint, period, zone, cursor.orElse(null), now);
    Stats found = page.stats();
    return new View(
        found.total(Stats.StatsBucket::delivered),
        found.total(Stats.StatsBucket::failed),
        found.total(Stats.StatsBucket::pending),
        found.period().since(),
        found.period().until(),
        now.minus(policy.retention()),
        found.width().toSeconds(),
        found.buckets(),
        page.nextCursor());
  }
}
