package postrider.store.delivery;

import static postrider.store.table.DeliveryTable.ATTEMPTS;
import static postrider.store.table.DeliveryTable.CREATED_AT;
import static postrider.store.table.DeliveryTable.DUE;
import static postrider.store.table.DeliveryTable.DUE_POSITION;
import static postrider.store.table.DeliveryTable.ENDPOINT;
import static postrider.store.table.DeliveryTable.EVENT_ID;
import static postrider.store.table.DeliveryTable.EVENT_KEPT_UNTIL;
import static postrider.store.table.DeliveryTable.EVENT_TYPE;
import static postrider.store.table.DeliveryTable.FINISHED_AT;
import static postrider.store.table.DeliveryTable.LEASE_UNTIL;
import static postrider.store.table.DeliveryTable.MESSAGES_SENT;
import static postrider.store.table.DeliveryTable.NEXT_ATTEMPT_AT;
import static postrider.store.table.DeliveryTable.STATE;
import static postrider.store.table.DeliveryTable.STATE_POSITION;
import static postrider.store.table.DeliveryTable.STATUS;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Times;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Outcome;
import postrider.core.delivery.Reminder;
import postrider.core.delivery.State;
import postrider.core.event.Event;
import postrider.core.event.EventType;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.store.table.Column;
import postrider.store.table.DeliveryTable;
import postrider.store.table.Keys;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Converts deliveries to rows and back. All of a row's index keys follow from its state. */
public final class DeliveryRows {
  private DeliveryRows() {}

  static RowKey key(DeliveryTable table, ProjectId project, DeliveryId id) {
    return new RowKey(table, Keys.of(project, id.event().shard()), id.digits());
  }

  static String endpointPartition(ProjectId project, EndpointId endpoint, int shard) {
    return project + "#" + endpoint.digits() + "#" + shard;
  }

  public static String backlogPartition(ProjectId project, EndpointId endpoint, int shard) {
    return "held#" + endpointPartition(project, endpoint, shard);
  }

  static String failedPartition(ProjectId project, EndpointId endpoint, int shard) {
    return IndexPartitions.FAILED + "#" + endpointPartition(project, endpoint, shard);
  }

  static String position(ProjectId project, DeliveryId id) {
    return project + "#" + id.digits();
  }

  static DeliveryId id(Row row) {
    return DeliveryId.fromDigits(row.get(Column.SK));
  }

  static Row row(DeliveryTable table, StoredDelivery stored) {
    Delivery delivery = stored.delivery();
    int shard = delivery.id().event().shard();
    List<String> urls =
        delivery.attempts().stream()
            .map(attempt -> Objects.toString(attempt.urlDigest(), ""))
            .toList();
    Row row =
        Row.at(key(table, delivery.project(), delivery.id()))
            .set(Column.REVISION, stored.revision())
            .setTime(EVENT_KEPT_UNTIL, stored.eventKeptUntil())
            .set(EVENT_ID, delivery.eventId().value())
            .set(EVENT_TYPE, delivery.eventType().value())
            .setTime(CREATED_AT, delivery.createdAt())
            .set(STATUS, status(delivery))
            .set(ATTEMPTS, delivery.attempts().stream().map(DeliveryRows::text).toList())
            .set(DeliveryTable.ATTEMPT_URLS, urls.isEmpty() ? null : urls)
            .set(
                DeliveryTable.GIVEN_UP_WITH,
                delivery.givenUpWith() == null ? null : delivery.givenUpWith().code())
            .set(DeliveryTable.JOB, stored.job())
            .set(DeliveryTable.ORDERING_KEY, delivery.orderingKey())
            .set(ENDPOINT, endpointPartition(delivery.project(), delivery.id().endpoint(), shard));
    String position = position(delivery.project(), delivery.id());
    Consumer<String> list =
        state ->
            row.set(STATE, IndexPartitions.of(state, delivery.project(), shard))
                .set(STATE_POSITION, position);
    if (delivery.state() instanceof State.Finished finished) {
      if (finished instanceof State.Failed) {
        row.set(STATE, IndexPartitions.of(IndexPartitions.FAILED, delivery.project(), shard))
            .set(
                STATE_POSITION,
                delivery.project() + "#" + IndexPartitions.LISTED_TWICE + delivery.id().digits())
            .set(DUE, failedPartition(delivery.project(), delivery.id().endpoint(), shard))
            .set(DUE_POSITION, delivery.id().digits());
      }
      return row.setTime(FINISHED_AT, finished.at())
          .setTime(Column.EXPIRES_AT, finished.expiresAt())
          .deleteAfter(
              Times.later(
                  finished.expiresAt(),
                  // Otherwise a repair would resend an event that is still served under a longer
                  // retention.
                  Event.rememberedUntil(
                      delivery.id().event(), stored.eventKeptUntil().minus(Event.MARGIN))));
    }
    if (delivery.state() instanceof State.Backlogged backlogged) {
      list.accept(IndexPartitions.WAITING);
      return row.setTime(NEXT_ATTEMPT_AT, backlogged.nextAttemptAt())
          .set(DUE, backlogPartition(delivery.project(), delivery.id().endpoint(), shard))
          .set(DUE_POSITION, delivery.id().digits());
    }
    State.Pending pending = delivery.pending();
    Reminder reminder = pending.reminder();
    list.accept(reminder == null ? IndexPartitions.NEW : IndexPartitions.WAITING);
    if (reminder != null) {
      row.set(DUE, IndexPartitions.of(IndexPartitions.DUE, delivery.project(), shard))
          .set(DUE_POSITION, Times.sortable(reminder.at()) + "#" + position)
          .set(MESSAGES_SENT, (long) reminder.sent());
    }
    return row.setTime(NEXT_ATTEMPT_AT, pending.dueAt())
        .setTime(LEASE_UNTIL, pending instanceof State.Leased leased ? leased.until() : null)
        .set(DeliveryTable.BLOCKED, pending instanceof State.Blocked ? "y" : null)
        .setTime(
            DeliveryTable.PULLED_AT, pending instanceof State.Pulled pulled ? pulled.at() : null);
  }

  public static StoredDelivery stored(Row row) {
    return row.decode(DeliveryRows::decode);
  }

  private static StoredDelivery decode(Row row) {
    var delivery =
        new Delivery(
            Keys.project(row.get(Column.PK)),
            id(row),
            new EventId(row.get(EVENT_ID)),
            new EventType(row.get(EVENT_TYPE)),
            row.time(CREATED_AT),
            attempts(row),
            givenUpWith(row),
            state(row),
            row.find(DeliveryTable.ORDERING_KEY).orElse(null));
    return new StoredDelivery(
        delivery,
        row.get(Column.REVISION),
        row.time(EVENT_KEPT_UNTIL),
        row.find(DeliveryTable.JOB).orElse(null));
  }

  private static List<Attempt> attempts(Row row) {
    List<String> texts = row.get(ATTEMPTS);
    List<String> urls =
        row.find(DeliveryTable.ATTEMPT_URLS).orElse(Collections.nCopies(texts.size(), ""));
    return IntStream.range(0, texts.size())
        .mapToObj(i -> attempt(texts.get(i), urls.get(i)))
        .toList();
  }

  /** Format 1 knew one cause, and did not name it. */
  private static @Nullable ErrorCode givenUpWith(Row row) {
    return row.find(DeliveryTable.GIVEN_UP_WITH)
        .map(ErrorCode::of)
        .orElse(row.get(STATUS).equals("givenUp") ? ErrorCode.ENDPOINT_UNAVAILABLE : null);
  }

  private static String status(Delivery delivery) {
    if (delivery.state() instanceof State.Backlogged) {
      return "held";
    }
    return delivery.state() instanceof State.Failed && delivery.givenUpWith() != null
        ? "givenUp"
        : delivery.status().code();
  }

  private static State state(Row row) {
    return switch (row.get(STATUS)) {
      case "delivered" -> new State.Delivered(row.time(FINISHED_AT), row.time(Column.EXPIRES_AT));
      case "failed", "givenUp" ->
          new State.Failed(row.time(FINISHED_AT), row.time(Column.EXPIRES_AT));
      case "held" -> new State.Backlogged(row.time(NEXT_ATTEMPT_AT));
      default -> pending(row);
    };
  }

  /** These states share one status. Each but waiting has a column that the others lack. */
  private static State.Pending pending(Row row) {
    Instant dueAt = row.time(NEXT_ATTEMPT_AT);
    Optional<Reminder> reminder =
        row.find(DUE_POSITION)
            .map(at -> new Reminder(Times.fromSortable(at), row.get(MESSAGES_SENT).intValue()));
    if (row.find(LEASE_UNTIL).isPresent()) {
      return new State.Leased(dueAt, row.time(LEASE_UNTIL), reminder.orElse(null));
    }
    if (row.find(DeliveryTable.BLOCKED).isPresent()) {
      return new State.Blocked(dueAt, reminder.orElseThrow());
    }
    if (row.find(DeliveryTable.PULLED_AT).isPresent()) {
      return new State.Pulled(row.time(DeliveryTable.PULLED_AT), dueAt, reminder.orElseThrow());
    }
    return new State.Waiting(dueAt, reminder.orElse(null));
  }

  private static String text(Attempt attempt) {
    Outcome outcome = attempt.outcome();
    return Stream.of(
            attempt.number(),
            attempt.startedAt().toEpochMilli(),
            attempt.duration().toMillis(),
            attempt.captured() ? "y" : "",
            outcome.statusCode(),
            outcome.error() == null ? null : outcome.error().code(),
            outcome.detail())
        .map(part -> Objects.toString(part, ""))
        .collect(Collectors.joining(","));
  }

  private static Attempt attempt(String text, String urlDigest) {
    String[] parts = text.split(",", 7);
    var outcome =
        new Outcome(
            parts[4].isEmpty() ? null : Integer.valueOf(parts[4]),
            parts[5].isEmpty() ? null : ErrorCode.of(parts[5]),
            parts[6].isEmpty() ? null : parts[6]);
    return new Attempt(
        Integer.parseInt(parts[0]),
        Instant.ofEpochMilli(Long.parseLong(parts[1])),
        Duration.ofMillis(Long.parseLong(parts[2])),
        outcome,
        !parts[3].isEmpty(),
        urlDigest.isEmpty() ? null : urlDigest);
  }
}
