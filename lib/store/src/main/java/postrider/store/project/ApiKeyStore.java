package postrider.store.project;

import static java.util.stream.Collectors.toSet;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.project.ApiKey;
import postrider.core.project.Rights;
import postrider.core.project.Scope;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.ControlTable;
import postrider.store.table.ProjectTag;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** Stores API keys. They belong to the deployment, since one key can cover all projects. */
@Singleton
public record ApiKeyStore(ControlTable table, Lists lists) {
  private static final String LIST = "apiKeys";

  /** The scopes are absent if the rights are the default, which is to publish with no expiry. */
  record Stored(
      String id,
      String name,
      String hash,
      Instant at,
      Optional<String> project,
      Optional<List<String>> scopes,
      @Nullable Instant exp)
      implements StoredRecord {
    static Stored of(ApiKey key) {
      Rights rights = key.rights();
      var project = Optional.ofNullable(rights.project()).map(ProjectId::value);
      var scopes = Optional.of(rights).filter(any -> !any.isDefault()).map(Rights::scopeCodes);
      return new Stored(
          key.id(), key.name(), key.hash(), key.createdAt(), project, scopes, rights.expiresAt());
    }

    ApiKey key() {
      Set<Scope> granted = scopes.map(Stored::parse).orElse(Rights.DEFAULT_SCOPES);
      var rights = new Rights(project.map(ProjectId::new).orElse(null), granted, exp);
      return new ApiKey(id, name, rights, hash, at);
    }

    private static Set<Scope> parse(List<String> codes) {
      return codes.stream().map(code -> Text.choice("scopes", code, Scope.class)).collect(toSet());
    }
  }

  public Write adding(ApiKey key) {
    Row row = ControlTable.listed(keyOf(key.id()), LIST, key.id(), key.createdAt());
    ProjectTag.mark(row, key.rights().project(), row.get(ControlTable.POSITION));
    return table.putting(row.with(Stored.of(key)), null);
  }

  public Optional<ApiKey> find(String id) {
    return keyOf(id).get().map(ApiKeyStore::read);
  }

  public void delete(String id) {
    table.delete(keyOf(id));
  }

  public ListPage<ApiKey> list(PageRequest request) {
    return lists.rows(ListSource.of(table, LIST), request, row -> Optional.of(read(row)));
  }

  private RowKey keyOf(String id) {
    return new RowKey(table, "apiKey#" + id, "apiKey");
  }

  private static ApiKey read(Row row) {
    return row.decode(own -> own.as(Stored.class).key());
  }
}
