package postrider.api.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Put;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.validation.constraints.Size;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.catalog.Catalog;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventType;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
import postrider.runtime.settings.Settings;
import postrider.store.event.CatalogStore;
import postrider.store.event.CatalogStore.DatedEntry;
import postrider.store.event.CatalogStore.StoredEntry;

@Controller(Call.SVIX + "/event-type")
@Hidden
record EventTypeRoutes(Catalog catalog, CatalogStore store, Settings settings) {
  private static final String ONE = "/{name:.+}";

  private record Named(EventType name) {}

  private record Body(
      Optional<String> description,
      PatchField<Fields> schemas,
      Optional<Boolean> deprecated,
      Optional<Boolean> archived,
      Optional<Json.Raw> featureFlag,
      @Size(max = 100) Optional<List<String>> featureFlags) {}

  @Get
  String list(Access.Known access, SvixCall call) {
    boolean archivedToo = call.flag("include_archived", false) && seesArchived(access);
    boolean withContent = call.flag("with_content", false);
    SvixPaging paging = SvixPaging.ordered(call, "ascending");
    Function<DatedEntry, String> position =
        one -> HexFormat.of().formatHex(one.kept().name().getBytes(UTF_8));
    List<DatedEntry> all =
        store.all().values().stream().filter(one -> archivedToo || !one.kept().archived()).toList();
    return paging.reply(
        paging.pageOf(all, position), position, one -> Optional.of(view(one, withContent)));
  }

  @Post
  HttpResponse<String> create(Access.Provisioner access, SvixCall call) {
    EventType name = call.body(Named.class).name();
    if (store.find(name).isPresent()) {
      throw Refusal.conflict("event_type_exists", "An event type with this name exists already.");
    }
    return SvixCall.reply(true, save(access, call, blank(name)));
  }

  @Get(ONE)
  String get(Access.Known access, String name) {
    return Optional.of(find(name))
        .filter(one -> !one.kept().archived() || seesArchived(access))
        .map(one -> view(one, true).toString())
        .orElseThrow(() -> Refusal.notFound("event type"));
  }

  /** A type that had a feature flag is imported archived, and customers must not see it. */
  private static boolean seesArchived(Access.Known access) {
    return access.who().coversAll();
  }

  @Put(ONE)
  HttpResponse<String> put(Access.Provisioner access, String name, SvixCall call) {
    EventType type = EventType.of("name", name);
    boolean isNew = store.load(type).isEmpty();
    return SvixCall.reply(isNew, save(access, call, blank(type)));
  }

  @Patch(ONE)
  String patch(Access.Provisioner access, String name, SvixCall call) {
    return save(access, call, find(name).kept()).toString();
  }

  @Delete(ONE)
  @Status(HttpStatus.NO_CONTENT)
  void delete(Access.Provisioner access, String name, SvixCall call) {
    StoredEntry kept = find(name).kept();
    if (call.flag("expunge", false)) {
      store.delete(kept.entry().name());
    } else {
      store.save(new StoredEntry(kept.entry(), true, kept.versions()));
    }
    access.auditLog().changed("eventType.delete", name);
  }

  private DatedEntry find(String name) {
    return EventType.parse(name)
        .flatMap(store::load)
        .orElseThrow(() -> Refusal.notFound("event type"));
  }

  private static StoredEntry blank(EventType name) {
    return StoredEntry.of(new CatalogEntry(name, null, null, null, false));
  }

  private Json save(Access.Provisioner access, SvixCall call, StoredEntry base) {
    Body body = call.body(Body.class);
    String hidden = "every customer sees the whole catalog";
    SvixCall.refuse("featureFlag", body.featureFlag(), hidden);
    SvixCall.refuse("featureFlags", body.featureFlags().filter(all -> !all.isEmpty()), hidden);
    CatalogEntry current = base.entry();
    SchemaVersions schemas =
        body.schemas().isGiven()
            ? SchemaVersions.read(body.schemas().value(), settings.strictCatalog())
            : new SchemaVersions(current.schema(), current.example(), base.versions());
    var entry =
        new CatalogEntry(
            current.name(),
            body.description().orElse(current.description()),
            schemas.schema(),
            schemas.example(),
            body.deprecated().orElse(current.deprecated()));
    DatedEntry saved =
        catalog.put(
            new StoredEntry(entry, body.archived().orElse(base.archived()), schemas.versions()));
    access.auditLog().changed("eventType.put", current.name());
    return view(saved, true);
  }

  private static Json view(DatedEntry dated, boolean withContent) {
    StoredEntry kept = dated.kept();
    return Json.object()
        .put("name", kept.name())
        .put("description", Objects.toString(kept.entry().description(), ""))
        .put("archived", kept.archived())
        .put("deprecated", kept.entry().deprecated())
        .put("schemas", withContent ? SchemaVersions.write(kept) : null)
        .put("createdAt", dated.createdAt())
        .put("updatedAt", dated.createdAt());
  }
}
