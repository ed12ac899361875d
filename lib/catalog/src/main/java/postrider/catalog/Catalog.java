package postrider.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.CatalogEntry;
import postrider.runtime.Parallel;
import postrider.store.event.CatalogStore;
import postrider.store.event.CatalogStore.DatedEntry;
import postrider.store.event.CatalogStore.StoredEntry;

/** Saves, imports and exports the catalog. A call writes nothing unless all its input is valid. */
@Singleton
public record Catalog(CatalogStore store, Parallel parallel) {
  private static final int MAX_TYPES = 1000;

  /** The catalog's OpenAPI document must fit in one reply, and in one request. */
  private static final int MAX_BYTES = 3 << 20;

  public DatedEntry put(StoredEntry kept) {
    checked(kept.entry());
    return save(List.of(kept)).get(0);
  }

  /** Adds or replaces each of the document's webhooks, and returns their names. */
  public List<String> importFrom(String document) {
    var webhooks = new Webhooks(document);
    var entries = new ArrayList<StoredEntry>();
    long bytes = 0;
    for (String name : webhooks.names()) {
      try {
        entries.add(StoredEntry.of(checked(webhooks.entry(name))));
      } catch (Refusal e) {
        String where = "The webhook " + Text.quoted(name) + " cannot be imported. ";
        throw new Refusal(e.kind(), e.code(), where + e.detail());
      }
      bytes += bytesOf(entries.get(entries.size() - 1));
      requireRoom(entries.size(), bytes);
    }
    save(entries);
    return webhooks.names();
  }

  public String document() {
    return Webhooks.write(
        store.all().values().stream()
            .map(DatedEntry::kept)
            .filter(kept -> !kept.archived())
            .map(StoredEntry::entry)
            .toList());
  }

  /** Whether an entry may have this schema and example. */
  public static boolean takes(String schema, @Nullable String example) {
    try {
      check(schema, example);
      return true;
    } catch (Refusal e) {
      return false;
    }
  }

  private static CatalogEntry checked(CatalogEntry entry) {
    if (entry.schema() != null) {
      check(entry.schema(), entry.example());
    }
    return entry;
  }

  private static void check(String schema, @Nullable String example) {
    Schema checked = Schema.checked(schema);
    if (example != null) {
      checked.check("example", example);
    }
  }

  /** Concurrent calls can together exceed the limits a little. */
  private List<DatedEntry> save(List<StoredEntry> entries) {
    var sizes = new HashMap<String, Long>();
    Stream.concat(store.all().values().stream().map(DatedEntry::kept), entries.stream())
        .forEach(kept -> sizes.put(kept.name(), bytesOf(kept)));
    requireRoom(sizes.size(), sizes.values().stream().mapToLong(size -> size).sum());
    return parallel.map(entries, store::save);
  }

  private static void requireRoom(int types, long bytes) {
    if (types > MAX_TYPES || bytes > MAX_BYTES) {
      String limits = "The catalog holds up to " + MAX_TYPES + " types, with 3 MiB in all.";
      throw Refusal.conflict("catalog_full", limits + " Delete or shorten some.");
    }
  }

  private static long bytesOf(StoredEntry kept) {
    return (kept.entry().json() + Objects.toString(kept.versions(), "")).getBytes(UTF_8).length;
  }
}
