package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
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
    return page(source(project, filter), filter, delivery -> true, request, now);
  }

  /** Like {@link #list}, with an extra test that the cursor is not bound to. */
  public ListPage<StoredDelivery> listMatching(
      ProjectId project,
      DeliveryFilter filter,
      Predicate<Delivery> test,
      PageRequest request,
      Instant now) {
    return page(source(project, filter).scanning(FILTERED_SCAN), filter, test, request, now);
  }

  /** A page of one event's deliveries, all of which have rows. */
  public ListPage<StoredDelivery> ofEvent(
      Event event, DeliveryFilter filter, PageRequest request, Instant now) {
    KeyRange range =
        filter
            .endpointId()
            .flatMap(EndpointId::parse)
            .map(id -> new DeliveryId(event.key(), id).digits())
            .map(key -> new KeyRange(key, KeyRange.startingWith(key).high()))
            .orElse(KeyRange.startingWith(event.key().value()));
    ListSource source =
        ListSource.of(
                filter.listOf(event.project()),
                table,
                List.of(new Part(Index.TABLE, Keys.of(event.project(), event.key().shard()))))
            .within(range.and(filter.range()))
            .scanning(
                filter.status().isPresent()
                        || filter.blocking()
                        || filter.endpointId().isPresent()
                        || filter.eventType().isPresent()
                    ? Endpoint.MAX_ACTIVE
                    : 0);
    return page(source, filter, delivery -> true, request, now);
  }

  private ListPage<StoredDelivery> page(
      ListSource source,
      DeliveryFilter filter,
      Predicate<Delivery> test,
      PageRequest request,
      Instant now) {
    Function<Row, Optional<StoredDelivery>> read =
        row ->
            Optional.of(DeliveryRows.stored(row))
                .filter(
                    stored ->
                        filter.matches(stored.delivery(), now) && test.test(stored.delivery()));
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
    var filter = DeliveryFilter.of(Optional.of(status), Optional.of(endpoint));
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
    Optional<DeliveryStatus> indexed =
        filter.status().filter(status -> status != DeliveryStatus.DELIVERED);
    List<Part> parts =
        endpoint.isEmpty() && filter.endpointId().isPresent()
            ? List.of()
            : indexed
                .map(status -> parts(project, endpoint, status))
                .orElseGet(() -> parts(project, endpoint));
    boolean filtered =
        filter.blocking() || filter.eventType().isPresent() || !indexed.equals(filter.status());
    return ListSource.of(filter.listOf(project), table, parts)
        .within(filter.range())
        .scanning(filtered ? FILTERED_SCAN : 0);
  }

  /** Returns the partitions that contain deliveries of every status. */
  List<Part> parts(ProjectId project, Optional<EndpointId> endpoint) {
    return shards
        .all()
        .mapToObj(
            shard ->
                endpoint
                    .map(
                        id ->
                            new Part(
                                DeliveryTable.BY_ENDPOINT,
                                DeliveryRows.endpointPartition(project, id, shard)))
                    .orElse(new Part(Index.TABLE, Keys.of(project, shard))))
        .toList();
  }

  /** Returns the partitions that contain the pending or the failed deliveries. */
  List<Part> parts(ProjectId project, Optional<EndpointId> endpoint, DeliveryStatus status) {
    Clause own =
        endpoint.map(id -> Clause.of("contains(?, ?)", Column.SK, id.digits())).orElse(null);
    var parts = new ArrayList<Part>();
    for (int shard : shards.all().toArray()) {
      BiFunction<String, String, Part> statePart =
          (state, mark) ->
              new Part(
                  DeliveryTable.BY_STATE,
                  IndexPartitions.of(state, project, shard),
                  project + "#" + mark,
                  own);
      if (status == DeliveryStatus.PENDING) {
        parts.addAll(
            List.of(
                statePart.apply(IndexPartitions.NEW, ""),
                statePart.apply(IndexPartitions.WAITING, "")));
      } else {
        parts.add(statePart.apply(IndexPartitions.FAILED, ""));
        parts.add(
            endpoint
                .map(
                    id ->
                        new Part(
                            DeliveryTable.BY_DUE, DeliveryRows.failedPartition(project, id, shard)))
                .orElse(statePart.apply(IndexPartitions.FAILED, IndexPartitions.LISTED_TWICE)));
      }
    }
    return parts;
  }
}
