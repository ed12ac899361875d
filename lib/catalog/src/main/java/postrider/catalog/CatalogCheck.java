package postrider.catalog;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.event.Envelope;
import postrider.core.event.EventType;
import postrider.runtime.Caches;
import postrider.runtime.settings.Settings;
import postrider.service.publishing.Publishing;
import postrider.store.UnreadableRow;
import postrider.store.event.CatalogStore;

/** Under a strict catalog, refuses an event of an unknown type, or one that breaks its schema. */
@Singleton
public final class CatalogCheck implements Publishing.Check {
  private static final Duration CACHE_LIFETIME = Duration.ofSeconds(10);
  private static final int MAX_WEIGHT = 1_000_000;

  private record CachedEntry(CatalogEntry entry, Optional<Schema> schema, Instant readAt) {
    int weight() {
      return 1000 + entry.json().length() + schema.map(Schema::patternSize).orElse(0L).intValue();
    }

    void check(Envelope event) {
      schema.ifPresent(compiled -> compiled.check("data", event.data()));
    }
  }

  private final CatalogStore store;
  private final boolean strict;
  private final Clock clock;
  private final Map<EventType, CachedEntry> cache = Caches.bounded(MAX_WEIGHT, CachedEntry::weight);

  CatalogCheck(CatalogStore store, Settings settings, Clock clock) {
    this.store = store;
    this.strict = settings.strictCatalog();
    this.clock = clock;
  }

  /** A cached entry can accept an event, but only the stored entry can refuse one. */
  @Override
  public void accept(Envelope event) {
    if (!strict) {
      return;
    }
    EventType type = event.header().type();
    CachedEntry before = cache.get(type);
    if (before == null || clock.instant().isAfter(before.readAt().plus(CACHE_LIFETIME))) {
      read(type, before).check(event);
      return;
    }
    try {
      before.check(event);
    } catch (Refusal refusal) {
      CachedEntry now = read(type, before);
      if (now.entry().equals(before.entry())) {
        throw refusal;
      }
      now.check(event);
    }
  }

  private CachedEntry read(EventType type, @Nullable CachedEntry before) {
    CatalogEntry entry = store.find(type).orElseThrow(() -> unknown(type));
    Optional<Schema> schema =
        before != null && before.entry().equals(entry)
            ? before.schema()
            : UnreadableRow.reading(() -> Optional.ofNullable(entry.schema()).map(Schema::new));
    var now = new CachedEntry(entry, schema, clock.instant());
    cache.put(type, now);
    return now;
  }

  private static Refusal unknown(EventType type) {
    String advice = "Check its spelling against GET /event-types, or add it.";
    String detail = "The 'type' " + type + " is not in the catalog. " + advice;
    return Refusal.invalid("unknown_event_type", detail).about("type");
  }
}
