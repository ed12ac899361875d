package postrider.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.delivery.Route;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;

class DeliveryBatchTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  @Test
  void aBatchThatEndsWithAnEventFinishesItAndDoesNotBeginTheNext() {
    List<Route> routes = List.of(route("a", 2), route("b", 3), route("c", 1));

    assertThat(DeliveryBatch.of(routes, 5))
        .isEqualTo(new DeliveryBatch(routes.subList(0, 2), 2, ""));
    assertThat(DeliveryBatch.of(routes, 250)).isEqualTo(new DeliveryBatch(routes, 3, ""));
  }

  @Test
  void aBatchThatEndsInsideAnEventNamesItsLastDelivery() {
    Route wide = route("b", 10);

    DeliveryBatch batch = DeliveryBatch.of(List.of(route("a", 2), wide, route("c", 1)), 5);

    assertThat(batch.size()).isEqualTo(5);
    assertThat(batch.finished()).isEqualTo(1);
    assertThat(batch.after()).isEqualTo(wide.deliveries().toList().get(2).digits());
  }

  @Test
  void eventsWithoutEndpointsAreFinishedAndUseNoBudget() {
    DeliveryBatch batch = DeliveryBatch.of(List.of(route("a", 0), route("b", 0), route("c", 1)), 1);

    assertThat(batch.finished()).isEqualTo(3);
    assertThat(batch.size()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "decided"})
  void aBatchEndsWhereContentFiltersStopped(String stoppedAt) {
    Route first = route("a", 2);
    var stopped = new Route(route("b", 0).event(), "digest", List.of(), stoppedAt);

    assertThat(DeliveryBatch.of(List.of(first, stopped, route("c", 1)), 250))
        .isEqualTo(new DeliveryBatch(List.of(first, stopped), 1, stoppedAt));
  }

  @Test
  void aBudgetThatEndsBeforeTheFiltersStoppedSkipsNoDelivery() {
    Route route = route("a", 3);
    List<DeliveryId> all = route.deliveries().toList();
    var stopped = new Route(route.event(), "digest", route.endpoints(), all.get(2).digits());

    assertThat(DeliveryBatch.of(List.of(stopped), 2).after()).isEqualTo(all.get(1).digits());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7, 8, 20, 21, 250})
  void batchesThatFollowEachOtherHoldEveryDeliveryOnce(int budget) {
    List<Route> all =
        List.of(route("a", 7), route("b", 0), route("c", 1), route("d", 12), route("e", 0));
    var queued = new ArrayList<DeliveryId>();
    int finished = 0;
    String after = "";

    for (int step = 0; step < 30 && finished < all.size(); step++) {
      var rest = new ArrayList<>(all.subList(finished, all.size()));
      rest.set(0, resumed(rest.get(0), after));
      DeliveryBatch batch = DeliveryBatch.of(rest, budget);
      assertThat(batch.size()).isLessThanOrEqualTo(budget);
      batch.routes().stream().flatMap(Route::deliveries).forEach(queued::add);
      finished += batch.finished();
      after = batch.after();
    }

    assertThat(finished).isEqualTo(all.size());
    assertThat(queued).isEqualTo(all.stream().flatMap(Route::deliveries).toList());
  }

  private static Route resumed(Route route, String after) {
    return route.to(
        route
            .deliveries()
            .filter(id -> id.digits().compareTo(after) > 0)
            .map(DeliveryId::endpoint)
            .toList());
  }

  private static Route route(String event, int endpoints) {
    var header = new EventHeader(new EventId(event), new EventType("t"), 1, NOW, null);
    return new Route(
        Event.accepted(new ProjectId("p"), header, NOW, 4, Duration.ofDays(30)),
        "digest",
        IntStream.range(0, endpoints).mapToObj(i -> new EndpointId("%016x".formatted(i))).toList(),
        null);
  }
}
