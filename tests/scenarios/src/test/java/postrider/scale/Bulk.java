package postrider.scale;

import io.micronaut.context.ApplicationContext;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import postrider.core.ErrorCode;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Outcome;
import postrider.core.destination.Identity;
import postrider.core.destination.Target;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EventTypes;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.event.Event;
import postrider.core.event.Publication;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.core.project.Metadata;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;
import postrider.service.delivery.Transitions;
import postrider.service.endpoint.Endpoints;
import postrider.service.publishing.PublishBody;
import postrider.service.publishing.Publishing;
import postrider.store.Transactions;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Tenant;

/**
 * Writes many rows through the stores, which is much quicker than through the API. Sizes cross a
 * few pages; {@code -Dpostrider.scale=full} gives the full ones.
 */
public record Bulk(ApplicationContext beans, Tenant tenant) {
  private static final boolean FULL = "full".equals(System.getProperty("postrider.scale"));

  static final int ENDPOINTS = FULL ? 1_000 : 270;
  public static final int HANGING = FULL ? 2_000 : 60;
  static final int BACKLOG = FULL ? 10_000 : 520;

  /** Each endpoint subscribes to the type {@code bulk}, and has its own path at the receiver. */
  public void endpoints(Receiver receiver, int count) {
    var options = Options.NONE.copy().eventTypes(new EventTypes(List.of("bulk"))).build();
    for (int i = 0; i < count; i++) {
      var target = Target.http(receiver.url("127.0.0.1", "/" + i));
      beans
          .getBean(Endpoints.class)
          .create(
              project(),
              new EndpointSpec(
                  "Endpoint",
                  target,
                  options,
                  Labels.NONE,
                  Identity.Change.NONE,
                  Optional.empty(),
                  Set.of()),
              (setup, owner, writes) -> beans.getBean(Transactions.class).commit(writes));
    }
  }

  /** Publishes events of the type {@code bulk}, and returns their ids. */
  public List<String> events(int count) {
    return each(count, (event, now) -> {});
  }

  /** Creates events whose deliveries wait in the paused endpoint's backlog. */
  List<String> backlogged(Hook hook) {
    return deliveries(hook, Delivery::backlogged);
  }

  /** Creates events whose deliveries have used up their attempts. */
  List<String> failed(Hook hook) {
    return deliveries(
        hook,
        delivery ->
            delivery.attempted(
                new Attempt(
                    8,
                    delivery.createdAt(),
                    Duration.ZERO,
                    Outcome.failed(ErrorCode.TIMEOUT, "Too slow."),
                    false,
                    null),
                Duration.ZERO,
                settings().delivery(),
                beans.getBean(RandomGenerator.class)));
  }

  private List<String> deliveries(Hook hook, UnaryOperator<Delivery> transition) {
    EndpointId endpoint = EndpointId.parse(hook.id()).orElseThrow();
    return each(
        BACKLOG,
        (event, now) ->
            beans
                .getBean(Transitions.class)
                .create(event, transition.apply(Delivery.fromFanOut(event, endpoint, now)), null));
  }

  /** The other rows come before the event's own, so that fan-out finds them there. */
  private List<String> each(int count, BiConsumer<Event, Instant> first) {
    List<String> ids = Stream.generate(() -> UUID.randomUUID().toString()).limit(count).toList();
    beans
        .getBean(Parallel.class)
        .each(
            ids,
            id -> {
              Instant now = now();
              Publication publication =
                  PublishBody.read(
                      Fields.of("{\"type\":\"bulk\",\"data\":{}}"),
                      () -> new EventId(id),
                      now,
                      now);
              first.accept(
                  new Event(
                      project(),
                      EventKey.of(new EventId(id), now, settings().shards()),
                      publication.envelope().header(),
                      now.plus(settings().delivery().retention())),
                  now);
              beans
                  .getBean(Publishing.class)
                  .publish(
                      new Project(
                          project(),
                          new Profile("Bulk", Metadata.NONE, null),
                          now,
                          0,
                          OtherNames.NONE,
                          false),
                      publication,
                      event -> {},
                      now);
            });
    return ids;
  }

  private ProjectId project() {
    return new ProjectId(tenant.id());
  }

  private Settings settings() {
    return beans.getBean(Settings.class);
  }

  private Instant now() {
    return beans.getBean(Clock.class).instant();
  }
}
