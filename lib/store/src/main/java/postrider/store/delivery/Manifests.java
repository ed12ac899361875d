package postrider.store.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventKey;
import postrider.store.list.ListPage;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Gzip;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * A manifest is a row that lists one queued batch of first attempts. Until the reconciler has
 * checked it, it is the only record of a delivery that has no row yet. Projects share a manifest,
 * and erasing a project leaves it to expire, so it contains digests and no names.
 */
@Singleton
public record Manifests(
    DeliveryTable table,
    ControlTable control,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  /** The reconciler never goes back, so it waits until no earlier manifest can still be written. */
  public static final Duration RECONCILED_AFTER = Duration.ofSeconds(30);

  /** The time allowed for a write. The rest of {@link #RECONCILED_AFTER} allows for clock skew. */
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(15);

  public static final int PARTITIONS = 4;

  /** This cannot clash with a project's keys, because no project's id is empty. */
  public static final String PREFIX = "#manifests#";

  /** The deliveries of one event. */
  public record Entry(String projectDigest, EventKey event, List<EndpointId> endpoints) {
    public Stream<DeliveryId> deliveries() {
      return endpoints.stream().map(endpoint -> new DeliveryId(event, endpoint));
    }
  }

  /** The position begins with the time of writing. */
  public record Manifest(String position, List<Entry> entries) {}

  /** Once this returns, the reconciler will see the entries. */
  public void add(List<Entry> entries) {
    Instant now = clock.instant();
    String partition = PREFIX + random.nextInt(PARTITIONS);
    var key = new RowKey(table, partition, Times.sortable(now) + Bytes.randomHex(random, 12));
    String lines = entries.stream().map(Manifests::line).collect(Collectors.joining("\n"));
    Instant keptUntil = now.plus(policy.retention()).plus(Event.MARGIN);
    table.put(Row.at(key).set(DeliveryTable.QUEUED, Gzip.zip(lines)).deleteAfter(keptUntil));
    if (clock.instant().isAfter(now.plus(WRITE_TIMEOUT))) {
      throw SdkClientException.create("A manifest was written too late for the reconciler");
    }
  }

  /** Returns a partition's next manifests, among those that were written before the given time. */
  public ListPage<Manifest> after(int partition, String position, Instant before, int limit) {
    KeyRange range = KeyRange.between(Instant.EPOCH, before).above(position);
    if (range.isEmpty()) {
      return new ListPage<>(List.of(), null);
    }
    Table.Rows page = table.page(PREFIX + partition, range, limit);
    return new ListPage<>(page.map(Manifests::manifest), page.stoppedAt());
  }

  /** Returns each partition's last reconciled position, or an empty string if it has none. */
  public List<String> reconciled() {
    var stored = reconciledKey().get().map(row -> row.get(ControlTable.RECONCILED));
    return stored.orElse(Collections.nCopies(PARTITIONS, ""));
  }

  /** Overlapping sweeps can move the positions back, which only repeats work. */
  public void saveReconciled(List<String> positions) {
    control.put(Row.at(reconciledKey()).set(ControlTable.RECONCILED, positions));
  }

  private RowKey reconciledKey() {
    return control.deploymentKey("audit");
  }

  private static Manifest manifest(Row row) {
    String lines = Gzip.unzip(row.known().get(DeliveryTable.QUEUED));
    return new Manifest(row.get(Column.SK), lines.lines().map(Manifests::entry).toList());
  }

  private static String line(Entry entry) {
    var line = new StringJoiner(" ").add(entry.projectDigest()).add(entry.event().value());
    entry.endpoints().forEach(endpoint -> line.add(endpoint.digits()));
    return line.toString();
  }

  private static Entry entry(String line) {
    String[] parts = line.split(" ", -1);
    List<EndpointId> endpoints = Stream.of(parts).skip(2).map(EndpointId::new).toList();
    return new Entry(parts[0], new EventKey(parts[1]), endpoints);
  }
}
