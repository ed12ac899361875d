package postrider.store.project;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.stream.Collectors;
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
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.ProjectTag;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Stores API keys. They belong to the deployment, since one key can cover all projects. */
@Singleton
public record ApiKeyStore(ControlTable table, Lists lists) {
  private static final String LIST = "apiKeys";

  public Write adding(ApiKey key) {
    Row row =
        ControlTable.listed(keyOf(key.id()), LIST, key.id(), key.createdAt())
            .set(ControlTable.NAME, key.name())
            .set(ControlTable.KEY_HASH, key.hash());
    Rights rights = key.rights();
    if (!rights.isDefault()) {
      row.set(ControlTable.SCOPES, rights.scopeCodes())
          .setTime(Column.EXPIRES_AT, rights.expiresAt());
    }
    return table.putting(
        ProjectTag.mark(row, rights.project(), row.get(ControlTable.POSITION)), null);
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
    return row.decode(ApiKeyStore::decode);
  }

  private static ApiKey decode(Row row) {
    return new ApiKey(
        row.get(ControlTable.ID),
        row.get(ControlTable.NAME),
        new Rights(
            row.find(ControlTable.PROJECT).map(ProjectId::new).orElse(null),
            row.find(ControlTable.SCOPES)
                .map(
                    codes ->
                        codes.stream()
                            .map(code -> Text.choice("scopes", code, Scope.class))
                            .collect(Collectors.toSet()))
                .orElse(Rights.DEFAULT_SCOPES),
            row.findTime(Column.EXPIRES_AT).orElse(null)),
        row.get(ControlTable.KEY_HASH),
        row.time(ControlTable.CREATED_AT));
  }
}
