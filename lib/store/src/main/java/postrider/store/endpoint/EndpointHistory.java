package postrider.store.endpoint;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.delivery.Attempt;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Options;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.runtime.Parallel;
import postrider.store.Write;
import postrider.store.table.Batches;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.KeyRange;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.Table;

/**
 * Stores the earlier options and URLs of endpoints. Each has a row of its own, so that the row that
 * every attempt reads stays small. They last as long as the project, because a raised retention or
 * a delayed message can reach further back than any TTL could foresee. A deleted endpoint keeps
 * only what routing needs.
 */
@Singleton
public record EndpointHistory(
    ControlTable table, EndpointRows rows, Batches batches, Parallel parallel, Clock clock) {
  /** How many of an endpoint's earlier options one call looks at. */
  private static final int PAGE = 100;

  /** Sets the time of the change on the row, and returns the writes that keep the old values. */
  List<Write> keeping(Endpoint before, Endpoint after, Row changed) {
    ProjectId project = ControlTable.projectOf(changed);
    var steps = new ArrayList<Write>();
    Instant now = clock.instant();
    // Options that were replaced within the same instant must not overwrite the ones before them.
    if (!after.options().equals(before.options()) && now.isAfter(optionsSince(changed))) {
      changed.setTime(ControlTable.OPTIONS_SINCE, now);
      Options kept = after.isDeleted() ? before.options().forRouting() : before.options();
      Row row = Row.at(table.key(project, optionsPrefix(before.id()) + Times.sortable(now)));
      steps.add(table.putting(row.set(ControlTable.OPTIONS, json(kept)), null));
    }
    if (!after.target().address().equals(before.target().address()) && !after.isDeleted()) {
      Row row = Row.at(urlKey(project, before.id(), before.target().digest()));
      steps.add(table.putting(row.set(ControlTable.URL, before.target().address()), null));
    }
    return steps;
  }

  static Instant optionsSince(Row endpoint) {
    return endpoint.findTime(ControlTable.OPTIONS_SINCE).orElse(Instant.EPOCH);
  }

  /** Returns the endpoint with the options that it had at the given time. */
  Endpoint at(ProjectId project, Endpoint today, Instant time) {
    String after = optionsPrefix(today.id()) + Times.sortable(time);
    List<Row> replaced = options(project, today.id(), after, 1).rows();
    return replaced.isEmpty() ? today : today.with(EndpointRows.options(replaced.get(0)));
  }

  /** Looks up each attempt's URL. An attempt that was recorded in format 1 has none. */
  public Function<Attempt, Optional<String>> urls(
      ProjectId project, Endpoint today, List<Attempt> attempts) {
    String current = today.target().digest();
    Function<Attempt, Optional<RowKey>> earlier =
        attempt ->
            Optional.ofNullable(attempt.urlDigest())
                .filter(digest -> !digest.equals(current))
                .map(digest -> urlKey(project, today.id(), digest));
    var found = batches.get(attempts.stream().map(earlier).flatMap(Optional::stream).toList());
    return attempt ->
        current.equals(attempt.urlDigest())
            ? Optional.of(today.target().address())
            : earlier.apply(attempt).flatMap(found).map(row -> row.get(ControlTable.URL));
  }

  /** Removes up to {@code limit} of an endpoint's earlier URLs, and returns how many. */
  public int forgetUrls(ProjectId project, EndpointId id, int limit) {
    RowKey start = urlKey(project, id, "");
    return batches.deleteSome(table, start.pk(), requireNonNull(start.sk()), limit);
  }

  /**
   * Trims the next page of a deleted endpoint's earlier options, and finally its current ones,
   * which 0.2.0 left whole. Returns the next checkpoint, or null at the end.
   */
  public @Nullable String forgetOptions(
      ProjectId project, EndpointId id, UnaryOperator<Options> left, String after) {
    Table.Rows page = options(project, id, after, PAGE);
    parallel.each(page.rows(), row -> cut(row, left));
    if (page.stoppedAt() == null) {
      rows.key(project, id).get().ifPresent(row -> cut(row, left));
    }
    return page.stoppedAt();
  }

  private void cut(Row row, UnaryOperator<Options> left) {
    Options whole = EndpointRows.options(row.known());
    Options trimmed = left.apply(whole);
    if (!trimmed.equals(whole)) {
      // This must not overwrite an erasure, or a later step that has trimmed more.
      Clause same = Clause.holds(ControlTable.OPTIONS, row.get(ControlTable.OPTIONS));
      table.update(table.keyOf(row), Clause.set(ControlTable.OPTIONS, json(trimmed)), same);
    }
  }

  /** Returns false only if the endpoint has never captured response bodies. */
  public boolean mayHaveCaptured(ProjectId project, EndpointId id) {
    Table.Rows page = options(project, id, "", PAGE);
    return page.stoppedAt() != null
        || Stream.concat(page.rows().stream(), rows.key(project, id).get().stream())
            .anyMatch(row -> EndpointRows.options(row).captureResponseBody());
  }

  private Table.Rows options(ProjectId project, EndpointId id, String after, int limit) {
    KeyRange rest = KeyRange.startingWith(optionsPrefix(id)).above(after);
    return table.page(table.projectKey(project).pk(), rest, limit);
  }

  private static String json(Options options) {
    return EndpointCodec.json(options).toString();
  }

  private RowKey urlKey(ProjectId project, EndpointId id, String digest) {
    return table.key(project, "past#" + id.digits() + "#url#" + digest);
  }

  private static String optionsPrefix(EndpointId id) {
    return "past#" + id.digits() + "#options#";
  }
}
