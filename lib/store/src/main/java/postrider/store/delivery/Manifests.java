package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.endpoint.EndpointId;
import postrider.core.event.Event;
import postrider.core.event.EventKey;
import postrider.store.list.ListPage;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Gzip;
import postrider.store.table.Index;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * One row for each batch of first attempts that was queued. Until the audit has been through it, it
 * is the only record of a delivery that has no row yet. Projects share it and their erasure leaves
 * it to expire, so it holds digests and no name.
 */
@Singleton
public record Manifests(
    DeliveryTable table,
    ControlTable control,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  /** The audit never looks back, so it reads a manifest only once none can land before it. */
  public static final Duration RECONCILED_AFTER = Duration.ofSeconds(30);

  /** The rest of that time is for clocks that differ. */
  private static final Duration TIME_TO_LAND = Duration.ofSeconds(15);

  public static final int LANES = 4;

  /** No project's id is empty. */
  public static final String PREFIX = "#manifests#";

  /** The deliveries of one event. */
  public record Entry(String projectDigest, EventKey event, List<EndpointId> endpoints) {
    public Stream<DeliveryId> deliveries() {
      return endpoints.stream().map(endpoint -> new DeliveryId(event, endpoint));
    }
  }

  /** The position begins with the time of writing. */
  public record Manifest(String position, List<Entry> entries) {}

  /** Once this returns, the audit will see the entries. */
  public void add(List<Entry> entries) {
    Instant now = clock.instant();
    var key =
        new RowKey(
            table, lane(random.nextInt(LANES)), Times.sortable(now) + Bytes.randomHex(random, 12));
    table.put(
        Row.at(key)
            .set(
                DeliveryTable.QUEUED,
                Gzip.zip(entries.stream().map(Manifests::line).collect(Collectors.joining("\n"))))
            .deleteAfter(now.plus(policy.retention()).plus(Event.MARGIN)));
    if (clock.instant().isAfter(now.plus(TIME_TO_LAND))) {
      throw SdkClientException.create("A manifest was written too late for the audit");
    }
  }

  /** The next ones of a lane, among those that were written before a time. */
  public ListPage<Manifest> after(int lane, String position, Instant before, int limit) {
    KeyRange range = KeyRange.between(Instant.EPOCH, before).above(position);
    if (range.isEmpty()) {
      return new ListPage<>(List.of(), null);
    }
    Table.Rows page = table.page(Index.TABLE, lane(lane), range, true, limit, null);
    return new ListPage<>(
        page.rows().stream()
            .map(Row::known)
            .map(
                row ->
                    new Manifest(
                        row.get(Column.SK),
                        Gzip.unzip(row.get(DeliveryTable.QUEUED))
                            .lines()
                            .map(Manifests::entry)
                            .toList()))
            .toList(),
        page.stoppedAt());
  }

  /** For each lane, the position of the last manifest that was audited, or empty text. */
  public List<String> reconciled() {
    return reconciledKey()
        .get()
        .map(row -> row.get(ControlTable.RECONCILED))
        .orElse(Collections.nCopies(LANES, ""));
  }

  /** Sweeps that overlap can move this back, and then only repeat work. */
  public void saveReconciled(List<String> positions) {
    control.put(Row.at(reconciledKey()).set(ControlTable.RECONCILED, positions));
  }

  private RowKey reconciledKey() {
    return control.deploymentKey("audit");
  }

  private static String lane(int number) {
    return PREFIX + number;
  }

  private static String line(Entry entry) {
    return Stream.concat(
            Stream.of(entry.projectDigest(), entry.event().value()),
            entry.endpoints().stream().map(EndpointId::digits))
        .collect(Collectors.joining(" "));
  }

  private static Entry entry(String line) {
    List<String> parts = List.of(line.split(" ", -1));
    return new Entry(
        parts.get(0),
        new EventKey(parts.get(1)),
        parts.stream().skip(2).map(EndpointId::new).toList());
  }
}
