package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.SigningSecret;
import postrider.core.project.ProjectId;
import postrider.store.list.ListPage;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.list.Source;
import postrider.store.secret.IdempotentCall;
import postrider.store.secret.Receipts;
import postrider.store.secret.Vault;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/** Endpoints. Each change also changes its project's endpoints version, in one transaction. */
@Singleton
public final class EndpointStore {
  private static final String PREFIX = "endpoint#";

  private final ControlTable table;
  private final Batches batches;
  private final Lists lists;
  private final Vault vault;
  private final Receipts receipts;

  EndpointStore(ControlTable table, Batches batches, Lists lists, Vault vault, Receipts receipts) {
    this.table = table;
    this.batches = batches;
    this.lists = lists;
    this.vault = vault;
    this.receipts = receipts;
  }

  /**
   * Creates the endpoint unless the call repeats an earlier one, and returns the reply that stands.
   */
  public String create(IdempotentCall call, Endpoint endpoint, SigningSecret secret, String reply) {
    ProjectId project = call.project();
    RowKey key = key(project, endpoint.id());
    Row row =
        ControlTable.listed(key, listOf(project), endpoint.id().digits(), endpoint.createdAt())
            .set(ControlTable.NAME, endpoint.name())
            .set(ControlTable.URL, endpoint.url())
            .set(ControlTable.SECRET_PREFIX, endpoint.secretPrefix())
            .set(ControlTable.SEALED, vault.seal(key, secret.text()));
    TransactWriteItem receipt = receipts.writing(call, reply);
    TransactWriteItem count =
        counting(
            project, 1, Clause.of("? < ?", ControlTable.ACTIVE_ENDPOINTS, Endpoint.MAX_ACTIVE));
    Optional<TransactWriteItem> failed =
        batches.transact(List.of(receipt, count, table.putting(row, Clause.ABSENT)));
    if (failed.filter(count::equals).isPresent()) {
      throw Refusal.conflict(
          "too_many_endpoints",
          "The project has "
              + Endpoint.MAX_ACTIVE
              + " active endpoints, which is the limit. Disable one first.");
    }
    return failed.isEmpty() ? reply : receipts.original(call);
  }

  /** Does nothing to an endpoint that is disabled already. */
  public Optional<Endpoint> disable(ProjectId project, EndpointId id, Instant now) {
    batches.transact(
        List.of(
            table.updating(
                key(project, id),
                Clause.of("SET ? = ?", ControlTable.DISABLED_AT, now),
                Clause.of(
                    "attribute_exists(?) AND attribute_not_exists(?)",
                    Column.PK,
                    ControlTable.DISABLED_AT)),
            counting(project, -1, Clause.PRESENT)));
    return find(project, id);
  }

  /** Only the sender reads this mark, and never from a cache, so the version can stay. */
  public void markSlow(ProjectId project, EndpointId id, Instant until) {
    table.update(
        key(project, id), Clause.of("SET ? = ?", ControlTable.SLOW_UNTIL, until), Clause.PRESENT);
  }

  public Optional<Endpoint> find(ProjectId project, EndpointId id) {
    return key(project, id).get().map(EndpointStore::read);
  }

  public ListPage<Endpoint> list(ProjectId project, PageRequest request) {
    return lists.rows(Source.of(table, listOf(project)), request, row -> Optional.of(read(row)));
  }

  /** Disabled ones too: they still get the events that occurred before. */
  List<Endpoint> all(ProjectId project) {
    return table.all(table.projectKey(project).pk(), PREFIX).stream()
        .map(EndpointStore::read)
        .toList();
  }

  public RowKey key(ProjectId project, EndpointId id) {
    return table.key(project, PREFIX + id.digits());
  }

  public StoredEndpoint stored(Row row) {
    return new StoredEndpoint(
        read(row),
        () -> new SigningSecret(vault.open(table.keyOf(row), row.get(ControlTable.SEALED))),
        row.findTime(ControlTable.SLOW_UNTIL).orElse(Instant.EPOCH));
  }

  private TransactWriteItem counting(ProjectId project, int change, Clause condition) {
    return table.updating(
        table.projectKey(project),
        Clause.of(
            "ADD ? ?, ? ?",
            ControlTable.ENDPOINTS_VERSION,
            1,
            ControlTable.ACTIVE_ENDPOINTS,
            change),
        condition);
  }

  private static String listOf(ProjectId project) {
    return "endpoints#" + project;
  }

  private static Endpoint read(Row row) {
    return new Endpoint(
        new EndpointId(row.get(ControlTable.ID)),
        row.get(ControlTable.NAME),
        row.get(ControlTable.URL),
        row.get(ControlTable.SECRET_PREFIX),
        row.time(ControlTable.CREATED_AT),
        row.findTime(ControlTable.DISABLED_AT).orElse(null));
  }
}
