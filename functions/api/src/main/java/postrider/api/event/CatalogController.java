package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Put;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.catalog.Catalog;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventType;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.store.event.CatalogStore;
import postrider.store.list.ListPage;

@Controller
@Tag(name = "Catalog")
record CatalogController(Catalog catalog, CatalogStore store) {
  /** A name can hold slashes. */
  private static final String ONE = "/event-types/{name:.+}";

  /**
   * A catalog entry, which replaces any existing entry completely.
   *
   * @param name the same as in the path, if it is given
   * @param schema a JSON Schema for the event's data, of up to 64 KiB
   * @param example an example of the data, which a test can send
   */
  record NewEventType(
      Optional<String> name,
      @Schema(maxLength = 4096) @Nullable String description,
      Optional<Json.RawObject> schema,
      Optional<Json.RawObject> example,
      boolean deprecated) {}

  /** An entry of the catalog. */
  @Schema(name = "EventType")
  record EntrySchema(
      String name,
      @Nullable String description,
      @Nullable Map<String, Object> schema,
      @Nullable Map<String, Object> example,
      boolean deprecated) {}

  /** The types that were added or replaced. */
  @Serdeable.Serializable
  record Imported(List<String> names) {}

  /** Lists the catalog. */
  @Get("/event-types")
  JsonOf<Page<EntrySchema>> listEventTypes(Access.Known access, @RequestBean Paging paging) {
    ListPage<CatalogEntry> page = store.list(paging.request());
    var items = page.items().stream().map(CatalogEntry::json).map(Json.Raw::new).toList();
    return new JsonOf<>(
        Json.object().put("nextCursor", page.nextCursor()).put("items", items).toString());
  }

  /** Gives an entry of the catalog. */
  @Get(ONE)
  JsonOf<EntrySchema> getEventType(Access.Known access, String name) {
    return new JsonOf<>(find(name).json());
  }

  /** Adds an entry to the catalog, or replaces it. */
  @Put(ONE)
  JsonOf<EntrySchema> putEventType(
      Access.Provisioner access, String name, @Body NewEventType body) {
    if (!body.name().orElse(name).equals(name)) {
      throw Refusal.field("name", "must be the same as in the path, or be left out.");
    }
    var entry =
        new CatalogEntry(
            EventType.of("name", name),
            body.description(),
            body.schema().map(Json.RawObject::text).orElse(null),
            body.example().map(Json.RawObject::text).orElse(null),
            body.deprecated());
    catalog.put(CatalogStore.StoredEntry.of(entry));
    access.auditLog().changed("eventType.put", name);
    return new JsonOf<>(entry.json());
  }

  /** Takes an entry out of the catalog. Events of its type stay. */
  @Delete(ONE)
  @Status(HttpStatus.NO_CONTENT)
  void deleteEventType(Access.Provisioner access, String name) {
    store.delete(find(name).name());
    access.auditLog().changed("eventType.delete", name);
  }

  /** Adds or replaces an entry for each webhook of an OpenAPI document. It takes version 3.1. */
  @Post("/event-types/import")
  Imported importEventTypes(
      Access.Provisioner access, @Body @Schema(implementation = Object.class) Fields body) {
    List<String> names = catalog.importFrom(body.json());
    access.auditLog().changed("eventType.import", names.size());
    return new Imported(names);
  }

  /** Gives the catalog as the webhooks of an OpenAPI document. It writes version 3.1. */
  @Get("/event-catalog.json")
  @ApiResponse(
      responseCode = "200",
      description = "OpenAPI 3.1",
      content = @Content(schema = @Schema(type = "object")))
  String getEventCatalog(Access.Known access) {
    return catalog.document();
  }

  private CatalogEntry find(String name) {
    return EventType.parse(name)
        .flatMap(store::find)
        .orElseThrow(() -> Refusal.notFound("event type"));
  }
}
