package postrider.store.event;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventType;
import postrider.runtime.json.Fields;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** The deployment's event types. Each has its own partition, since every publish may read it. */
@Singleton
public record CatalogStore(ControlTable table, Lists lists, Clock clock) {
  private static final String LIST = "eventTypes";

  /**
   * An entry, with what only the Svix API knows of it.
   *
   * @param archived if true, only the Svix API shows the entry
   * @param versions the schemas as they were given, or null if they follow from the entry's schema
   */
  public record StoredEntry(CatalogEntry entry, boolean archived, @Nullable String versions) {
    public static StoredEntry of(CatalogEntry entry) {
      return new StoredEntry(entry, false, null);
    }

    public String name() {
      return entry.name().value();
    }
  }

  /** An entry, and the time at which its name was first added to the catalog. */
  public record DatedEntry(StoredEntry kept, Instant createdAt) {}

  /** The content is the entry as JSON. */
  record Stored(String content, boolean archived, @Nullable String versions)
      implements StoredRecord {
    StoredEntry entry() {
      Fields fields = Fields.of(content);
      var entry =
          new CatalogEntry(
              new EventType(fields.text("name")),
              fields.optionalText("description").orElse(null),
              fields.optionalRawObject("schema").orElse(null),
              fields.optionalRawObject("example").orElse(null),
              fields.flag("deprecated").orElseThrow());
      return new StoredEntry(entry, archived, versions);
    }
  }

  public Optional<CatalogEntry> find(EventType name) {
    return key(name).get().flatMap(CatalogStore::current);
  }

  public Optional<DatedEntry> load(EventType name) {
    return key(name).get().map(CatalogStore::read);
  }

  /** An entry that is replaced keeps its position in the list. */
  public DatedEntry save(StoredEntry kept) {
    Row fresh = ControlTable.listed(key(kept.entry().name()), LIST, kept.name(), clock.instant());
    Row existing = table.putIfAbsent(filled(fresh, kept));
    DatedEntry before = read(existing);
    if (!before.kept().equals(kept)) {
      table.put(filled(existing, kept));
    }
    return new DatedEntry(kept, before.createdAt());
  }

  public void delete(EventType name) {
    table.delete(key(name));
  }

  public ListPage<CatalogEntry> list(PageRequest request) {
    return lists.rows(ListSource.of(table, LIST), request, CatalogStore::current);
  }

  /** Returns all entries by name, archived ones too. The catalog's limits bound their number. */
  public SortedMap<String, DatedEntry> all() {
    var all = new TreeMap<String, DatedEntry>();
    String cursor = null;
    do {
      var request = new PageRequest(500, cursor);
      var page = lists.rows(ListSource.of(table, LIST), request, row -> Optional.of(read(row)));
      page.items().forEach(one -> all.put(one.kept().name(), one));
      cursor = page.nextCursor();
    } while (cursor != null);
    return all;
  }

  private RowKey key(EventType name) {
    return new RowKey(table, "eventType#" + name, "eventType");
  }

  private static Row filled(Row row, StoredEntry kept) {
    return row.with(new Stored(kept.entry().json(), kept.archived(), kept.versions()));
  }

  private static Optional<CatalogEntry> current(Row row) {
    return Optional.of(read(row).kept()).filter(kept -> !kept.archived()).map(StoredEntry::entry);
  }

  private static DatedEntry read(Row row) {
    return row.decode(
        own -> new DatedEntry(own.as(Stored.class).entry(), own.time(ControlTable.CREATED_AT)));
  }
}
