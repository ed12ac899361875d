package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/**
 * Stores captured response bodies. Each has a row of its own beside the deliveries, since an update
 * is billed by the size of the whole row.
 */
@Singleton
public record ResponseBodies(
    DeliveryTable table,
    Batches batches,
    Lists lists,
    DeliveryLists deliveries,
    Parallel parallel,
    DeliveryPolicy policy) {
  /** How many bodies of one delivery are removed at a time. They fit in one page of a query. */
  private static final int MAX_PER_DELIVERY = 50;

  /** A response body, and whether the secrets that it quotes were masked before it was stored. */
  public record Body(String text, boolean masked) {}

  public void save(Delivery delivery, Instant startedAt, String body) {
    table.putIfAbsent(
        Row.at(key(delivery, startedAt))
            .set(DeliveryTable.RESPONSE_BODY, body)
            .set(DeliveryTable.MASKED, "y")
            .deleteAfter(startedAt.plus(policy.retention()).plus(Event.MARGIN)));
  }

  /** Removes up to {@code limit} of an event's response bodies, and returns how many. */
  public int forget(ProjectId project, EventKey event, int limit) {
    return forget(project, event, event.value(), limit);
  }

  private int forget(ProjectId project, EventKey event, String prefix, int limit) {
    return batches.deleteSome(table, Keys.ofResponses(project, event.shard()), prefix, limit);
  }

  /**
   * Removes about {@code limit} of an endpoint's response bodies, including those whose attempt was
   * never recorded. Returns the next checkpoint, or null at the end.
   *
   * @param after what the previous call returned, or empty
   */
  public @Nullable String forget(ProjectId project, EndpointId endpoint, String after, int limit) {
    var parts = deliveries.parts(project, Optional.of(endpoint), Optional.empty());
    ListPage<DeliveryId> page =
        lists.page(
            ListSource.of("", table, parts),
            PageRequest.past(after.isEmpty() ? null : after, false, limit / 2),
            keys -> key -> Optional.of(DeliveryRows.id(key)));
    List<DeliveryId> open = page.items();
    for (int left = limit; left > 0 && !open.isEmpty(); ) {
      int perDelivery = Math.max(1, Math.min(MAX_PER_DELIVERY, left / open.size()));
      List<Integer> removed =
          parallel.map(open, id -> forget(project, id.event(), id.digits(), perDelivery));
      left -= removed.stream().mapToInt(count -> count).sum();
      open =
          IntStream.range(0, open.size())
              .filter(i -> removed.get(i) == perDelivery)
              .mapToObj(open::get)
              .toList();
    }
    if (open.isEmpty()) {
      return page.nextCursor();
    }
    int finished = page.items().indexOf(open.get(0));
    return finished == 0 ? after : page.items().get(finished - 1).digits();
  }

  public void forget(DeliveryAttempt one) {
    table.delete(key(one.delivery(), one.attempt().startedAt()));
  }

  /** Reads the bodies of those attempts that have one. */
  public Function<DeliveryAttempt, Optional<Body>> of(List<DeliveryAttempt> attempts) {
    Function<DeliveryAttempt, RowKey> key = one -> key(one.delivery(), one.attempt().startedAt());
    var rows =
        batches.get(attempts.stream().filter(one -> one.attempt().captured()).map(key).toList());
    return one -> rows.apply(key.apply(one)).map(ResponseBodies::body);
  }

  private static Body body(Row row) {
    return new Body(
        row.get(DeliveryTable.RESPONSE_BODY), row.find(DeliveryTable.MASKED).isPresent());
  }

  private RowKey key(Delivery delivery, Instant startedAt) {
    return new RowKey(
        table,
        Keys.ofResponses(delivery.project(), delivery.id().event().shard()),
        delivery.id().digits() + "#" + Times.sortable(startedAt));
  }
}
