package postrider.api.svix;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.catalog.Catalog;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.store.event.CatalogStore.StoredEntry;

/**
 * Svix's schemas by version, of which the catalog takes the newest, and its first example.
 *
 * @param versions all versions as they were given, or null if they can be rebuilt from the schema
 */
record SchemaVersions(
    @Nullable String schema, @Nullable String example, @Nullable String versions) {
  /**
   * Svix validates no event, and accepts any schema. A catalog that is not strict does too, but
   * does not show a schema that it cannot use.
   */
  static SchemaVersions read(Optional<Fields> given, boolean strict) {
    Optional<String> text = given.map(Fields::json);
    CatalogEntry.requireSize("schemas", text.orElse(null));
    Fields all = given.orElse(Fields.of("{}"));
    Optional<String> newest =
        all.names().stream().max(Comparator.comparing(String::length).thenComparing(name -> name));
    if (newest.isEmpty()) {
      return new SchemaVersions(null, null, text.orElse(null));
    }
    String schema = all.rawObject(newest.get());
    String example = exampleIn(schema);
    if (!strict && !Catalog.takes(schema, example)) {
      return new SchemaVersions(null, example, text.orElseThrow());
    }
    return new SchemaVersions(
        schema, example, all.names().equals(List.of("1")) ? null : text.orElseThrow());
  }

  static @Nullable Object write(StoredEntry kept) {
    if (kept.versions() != null) {
      return new Json.Raw(kept.versions());
    }
    return kept.entry().schema() == null
        ? null
        : Json.object().put("1", new Json.Raw(kept.entry().schema()));
  }

  /** Returns null unless the schema has a list of examples that starts with an object. */
  private static @Nullable String exampleIn(String schema) {
    try {
      return Fields.of(schema).objects("examples", 1000).stream()
          .findFirst()
          .map(first -> first.get().json())
          .orElse(null);
    } catch (Refusal e) {
      return null;
    }
  }
}
