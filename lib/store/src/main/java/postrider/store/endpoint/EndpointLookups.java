package postrider.store.endpoint;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Labels;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Small rows that lead to an endpoint: from its alias, and from the list of failing ones. */
@Singleton
public record EndpointLookups(ControlTable table, EndpointRows rows, Lists lists, Batches batches) {
  private static final String FAILING = "failing";

  public Optional<EndpointId> withAlias(ProjectId project, String alias) {
    return aliasKey(project, alias)
        .get()
        .map(row -> new EndpointId(row.get(ControlTable.ENDPOINT)));
  }

  /** Returns the writes that reserve new names. Each fails if its name is taken. */
  public List<Write> reserving(ProjectId project, Labels before, Endpoint after) {
    return aliasKeys(project, after.labels(), before)
        .map(key -> Row.at(key).set(ControlTable.ENDPOINT, after.id().digits()))
        .map(row -> table.putting(row, Clause.ABSENT))
        .toList();
  }

  /** Returns the writes that free old names and update the list of failing endpoints. */
  List<Write> following(ProjectId project, Endpoint before, Endpoint after) {
    var steps = new ArrayList<Write>();
    aliasKeys(project, before.labels(), after.labels()).map(table::deleting).forEach(steps::add);
    RowKey key = table.key(project, FAILING + "#" + after.id().digits());
    if (after.isActiveAndFailing() && !before.isActiveAndFailing()) {
      Instant since = requireNonNull(after.health().since());
      steps.add(table.putting(ControlTable.listed(key, FAILING, after.id().digits(), since), null));
    } else if (before.isActiveAndFailing() && !after.isActiveAndFailing()) {
      steps.add(table.deleting(key));
    }
    return steps;
  }

  /** Lists the failing endpoints of all projects, starting with the one that began to fail last. */
  public ListPage<EndpointStore.InProject> failing(Optional<Hold> hold, PageRequest request) {
    return lists.acrossProjects(
        ListSource.of(table, FAILING).named(ListSource.name(FAILING, Map.of("hold", hold))),
        request,
        this::failingKey,
        (row, project) ->
            Optional.of(rows.read(row))
                .filter(Endpoint::isActiveAndFailing)
                .filter(one -> hold.isEmpty() || one.hold() == hold.get())
                .map(one -> new EndpointStore.InProject(ControlTable.projectOf(row), one)));
  }

  /** Returns up to {@code limit} of a project's failing endpoints, read consistently. */
  public List<Endpoint> failingIn(ProjectId project, int limit) {
    KeyRange all = KeyRange.startingWith(FAILING + "#");
    List<RowKey> keys =
        table.page(table.projectKey(project).pk(), all, limit).map(this::failingKey);
    return batches.existing(keys).map(rows::read).filter(Endpoint::isActiveAndFailing).toList();
  }

  private RowKey failingKey(Row lookup) {
    return rows.key(ControlTable.projectOf(lookup), EndpointRows.idIn(lookup));
  }

  private Stream<RowKey> aliasKeys(ProjectId project, Labels of, Labels except) {
    return of.names().stream()
        .filter(name -> !except.names().contains(name))
        .map(name -> aliasKey(project, name));
  }

  private RowKey aliasKey(ProjectId project, String alias) {
    return table.key(project, "alias#" + alias);
  }
}
