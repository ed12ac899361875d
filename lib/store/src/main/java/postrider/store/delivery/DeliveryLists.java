package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.ListSource.Part;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.project.ShardCount;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Keys;
import postrider.store.table.Row;

/** Lists deliveries through the narrowest index that a filter allows. */
@Singleton
public record DeliveryLists(DeliveryTable table, Lists lists, ShardCount shards) {
  private static final int FILTERED_SCAN = 100;

  /** The filter must name no event. */
  public ListPage<StoredDelivery> list(
      ProjectId project, DeliveryFilter filter, PageRequest request, Instant now) {
    return page(source(project, filter), request, one -> filter.matches(one, now));
  }

  /** Like {@link #list}, with an extra test that the cursor is not bound to. */
  public ListPage<StoredDelivery> listMatching(
      ProjectId project,
      DeliveryFilter filter,
      Predicate<Delivery> test,
      PageRequest request,
      Instant now) {
    ListSource source = source(project, filter).scanning(FILTERED_SCAN);
    return page(source, request, one -> filter.matches(one, now) && test.test(one));
  }

  /** A page of one event's deliveries, all of which have rows. */
  public ListPage<StoredDelivery> ofEvent(
      Event event, DeliveryFilter filter, PageRequest request, Instant now) {
    KeyRange range = KeyRange.startingWith(event.key().value());
    Optional<EndpointId> endpoint = filter.endpointId().flatMap(EndpointId::parse);
    if (endpoint.isPresent()) {
      String first = new DeliveryId(event.key(), endpoint.get()).digits();
      range = new KeyRange(first, KeyRange.startingWith(first).high());
    }
    boolean filtered =
        filter.status().isPresent()
            || filter.blocking()
            || filter.endpointId().isPresent()
            || filter.eventType().isPresent();
    var part = new Part(Index.TABLE, Keys.of(event.project(), event.key().shard()));
    ListSource source =
        ListSource.of(filter.listOf(event.project()), table, List.of(part))
            .within(range.and(filter.range()))
            .scanning(filtered ? Endpoint.MAX_ACTIVE : 0);
    return page(source, request, one -> filter.matches(one, now));
  }

  private ListPage<StoredDelivery> page(
      ListSource source, PageRequest request, Predicate<Delivery> test) {
    Function<Row, Optional<StoredDelivery>> read =
        row -> Optional.of(DeliveryRows.stored(row)).filter(one -> test.test(one.delivery()));
    return source.parts().stream().allMatch(part -> part.index().equals(Index.TABLE))
        ? lists.page(source, request, rows -> read)
        : lists.rows(source, request, read);
  }

  /** A page of one event's deliveries, including those that have no row yet. */
  public ListPage<StoredDelivery> among(
      ProjectId project,
      List<StoredDelivery> all,
      DeliveryFilter filter,
      PageRequest request,
      Instant now) {
    return Lists.of(
        filter.listOf(project),
        all.stream().filter(stored -> filter.matches(stored.delivery(), now)).toList(),
        stored -> stored.delivery().id().digits(),
        request);
  }

  /** A job's page of an endpoint's deliveries. The checkpoint is a cursor, or empty. */
  public ListPage<StoredDelivery> ofEndpoint(
      ProjectId project,
      EndpointId endpoint,
      DeliveryStatus status,
      String checkpoint,
      int limit,
      Instant now) {
    var filter =
        DeliveryFilter.of(endpoint, Optional.of(status), Optional.empty(), Optional.empty());
    return list(
        project, filter, PageRequest.resuming(filter.listOf(project), checkpoint, limit), now);
  }

  public ListPage<Attempt> attempts(Delivery delivery, PageRequest request) {
    return Lists.of(
        "attempts#" + delivery.id(),
        delivery.attempts(),
        attempt -> HexFormat.of().toHexDigits(attempt.number()),
        request);
  }

  private ListSource source(ProjectId project, DeliveryFilter filter) {
    Optional<EndpointId> endpoint = filter.endpointId().flatMap(EndpointId::parse);
    List<Part> parts =
        endpoint.isEmpty() && filter.endpointId().isPresent()
            ? List.of()
            : parts(project, endpoint, filter.status());
    boolean delivered = filter.status().equals(Optional.of(DeliveryStatus.DELIVERED));
    boolean filtered = delivered || filter.blocking() || filter.eventType().isPresent();
    return ListSource.of(filter.listOf(project), table, parts)
        .within(filter.range())
        .scanning(filtered ? FILTERED_SCAN : 0);
  }

  /**
   * Returns the partitions to read. Delivered rows have no index of their own, so for those it
   * returns the partitions of every status.
   */
  List<Part> parts(
      ProjectId project, Optional<EndpointId> endpoint, Optional<DeliveryStatus> status) {
    DeliveryStatus wanted = status.orElse(DeliveryStatus.DELIVERED);
    return shards.all().boxed().flatMap(shard -> parts(project, endpoint, wanted, shard)).toList();
  }

  private static Stream<Part> parts(
      ProjectId project, Optional<EndpointId> endpoint, DeliveryStatus status, int shard) {
    Clause own = endpoint.map(id -> Clause.contains(Column.SK, id.digits())).orElse(null);
    BiFunction<IndexPartitions, String, Part> byState =
        (state, mark) ->
            new Part(DeliveryTable.BY_STATE, state.of(project, shard), project + "#" + mark, own);
    return switch (status) {
      case PENDING ->
          Stream.of(
              byState.apply(IndexPartitions.NEW, ""), byState.apply(IndexPartitions.WAITING, ""));
      case FAILED ->
          Stream.of(
              byState.apply(IndexPartitions.FAILED, ""),
              endpoint
                  .map(id -> DeliveryRows.failedPartition(project, id, shard))
                  .map(partition -> new Part(DeliveryTable.BY_DUE, partition))
                  .orElse(byState.apply(IndexPartitions.FAILED, IndexPartitions.LISTED_TWICE)));
      case DELIVERED ->
          Stream.of(
              endpoint
                  .map(id -> DeliveryRows.endpointPartition(project, id, shard))
                  .map(partition -> new Part(DeliveryTable.BY_ENDPOINT, partition))
                  .orElse(new Part(Index.TABLE, Keys.of(project, shard))));
    };
  }
}
