package postrider.api.delivery;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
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
import postrider.api.http.Routes;
import postrider.core.Period;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Stats;
import postrider.core.id.EndpointId;
import postrider.service.endpoint.Endpoints;
import postrider.store.delivery.DeliveryStats;

@Controller("/projects/{projectId}")
@Routes
@Tag(name = "Deliveries")
record StatsController(
    DeliveryStats stats, Endpoints endpoints, DeliveryPolicy policy, Clock clock) {
  private static final Duration DEFAULT_PERIOD = Duration.ofHours(24);

  @Serdeable.Serializable
  @Schema(name = "StatsBucket")
  record Bucket(Instant start, long delivered, long failed, long pending) {}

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
      List<Bucket> buckets,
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
      @QueryValue @Schema(format = "date-time") Optional<String> since,
      @QueryValue @Schema(format = "date-time") Optional<String> until,
      @QueryValue Optional<String> timeZone,
      @QueryValue Optional<String> cursor) {
    return view(access, Optional.empty(), Query.span(since, until), Query.zone(timeZone), cursor);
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
      @QueryValue @Schema(format = "date-time") Optional<String> since,
      @QueryValue @Schema(format = "date-time") Optional<String> until,
      @QueryValue Optional<String> timeZone,
      @QueryValue Optional<String> cursor) {
    EndpointId id =
        endpoints.get(access.projectId(), endpoints.id(access.projectId(), endpointId)).id();
    return view(access, Optional.of(id), Query.span(since, until), Query.zone(timeZone), cursor);
  }

  private View view(
      Access.Reader access,
      Optional<EndpointId> endpoint,
      Query.Span span,
      ZoneId zone,
      Optional<String> cursor) {
    Instant now = clock.instant();
    Period period =
        Period.served(span.since(), span.until(), DEFAULT_PERIOD, policy.retention(), now);
    DeliveryStats.Page page =
        stats.page(access.projectId(), endpoint, period, zone, cursor.orElse(null), now);
    Stats found = page.stats();
    return new View(
        found.total(Stats.Counts::delivered),
        found.total(Stats.Counts::failed),
        found.total(Stats.Counts::pending),
        found.period().since(),
        found.period().until(),
        now.minus(policy.retention()),
        found.width().toSeconds(),
        found.buckets().stream()
            .map(one -> new Bucket(one.start(), one.delivered(), one.failed(), one.pending()))
            .toList(),
        page.nextCursor());
  }
}
