package postrider.store.delivery;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    return "failed#" + endpointPartition(project, endpoint, shard);
  }

  static String position(ProjectId project, DeliveryId id) {
    return project + "#" + id.digits();
  }

  static DeliveryId id(Row row) {
    return DeliveryId.fromDigits(row.get(Column.SK));
  }

  static Row row(DeliveryTable table, StoredDelivery stored) {
    Delivery delivery = stored.delivery();
    ErrorCode cause = delivery.givenUpWith();
    List<String> urls =
        delivery.attempts().stream().map(one -> Objects.toString(one.urlDigest(), "")).toList();
    List<String> attempts = delivery.attempts().stream().map(DeliveryRows::text).toList();
    Row row =
        Row.at(key(table, delivery.project(), delivery.id()))
            .set(Column.REVISION, stored.revision())
            .setTime(DeliveryTable.EVENT_KEPT_UNTIL, stored.eventKeptUntil())
            .set(DeliveryTable.EVENT_ID, delivery.eventId().value())
            .set(DeliveryTable.EVENT_TYPE, delivery.eventType().value())
            .setTime(DeliveryTable.CREATED_AT, delivery.createdAt())
            .set(DeliveryTable.STATUS, status(delivery))
            .set(DeliveryTable.ATTEMPTS, attempts)
            .set(DeliveryTable.ATTEMPT_URLS, urls.isEmpty() ? null : urls)
            .set(DeliveryTable.GIVEN_UP_WITH, cause == null ? null : cause.code())
            .set(DeliveryTable.JOB, stored.job())
            .set(DeliveryTable.ORDERING_KEY, delivery.orderingKey());
    setIndexKeys(row, delivery.project(), delivery.id(), delivery.state());
    if (delivery.state() instanceof State.Finished finished) {
      // The row stays while its event can get deliveries, or a repair would send the event again.
      Instant remembered =
          Event.rememberedUntil(delivery.id().event(), stored.eventKeptUntil().minus(Event.MARGIN));
      return row.setTime(DeliveryTable.FINISHED_AT, finished.at())
          .setTime(Column.EXPIRES_AT, finished.expiresAt())
          .deleteAfter(Times.later(finished.expiresAt(), remembered));
    }
    if (delivery.state() instanceof State.Backlogged backlogged) {
      return row.setTime(DeliveryTable.NEXT_ATTEMPT_AT, backlogged.nextAttemptAt());
    }
    State.Scheduled state = delivery.scheduled();
    return row.setTime(DeliveryTable.NEXT_ATTEMPT_AT, state.dueAt())
        .setTime(
            DeliveryTable.LEASE_UNTIL, state instanceof State.Leased leased ? leased.until() : null)
        .set(DeliveryTable.BLOCKED, state instanceof State.Blocked ? "y" : null)
        .setTime(
            DeliveryTable.PULLED_AT, state instanceof State.Pulled pulled ? pulled.at() : null);
  }

  private static void setIndexKeys(Row row, ProjectId project, DeliveryId id, State state) {
    int shard = id.event().shard();
    row.set(DeliveryTable.ENDPOINT, endpointPartition(project, id.endpoint(), shard));
    if (state instanceof State.Delivered) {
      return;
    }
    IndexPartitions list = IndexPartitions.WAITING;
    String position = position(project, id);
    if (state instanceof State.Failed) {
      list = IndexPartitions.FAILED;
      position = project + "#" + IndexPartitions.LISTED_TWICE + id.digits();
      row.set(DeliveryTable.DUE, failedPartition(project, id.endpoint(), shard))
          .set(DeliveryTable.DUE_POSITION, id.digits());
    } else if (state instanceof State.Scheduled scheduled) {
      Reminder reminder = scheduled.reminder();
      if (reminder == null) {
        list = IndexPartitions.NEW;
      } else {
        row.set(DeliveryTable.DUE, IndexPartitions.DUE.of(project, shard))
            .set(DeliveryTable.DUE_POSITION, Times.sortable(reminder.at()) + "#" + position)
            .set(DeliveryTable.MESSAGES_SENT, (long) reminder.sent());
      }
    } else {
      row.set(DeliveryTable.DUE, backlogPartition(project, id.endpoint(), shard))
          .set(DeliveryTable.DUE_POSITION, id.digits());
    }
    row.set(DeliveryTable.STATE, list.of(project, shard))
        .set(DeliveryTable.STATE_POSITION, position);
  }

  public static StoredDelivery stored(Row row) {
    return row.decode(DeliveryRows::decode);
  }

  private static StoredDelivery decode(Row row) {
    var delivery =
        new Delivery(
            Keys.project(row.get(Column.PK)),
            id(row),
            new EventId(row.get(DeliveryTable.EVENT_ID)),
            new EventType(row.get(DeliveryTable.EVENT_TYPE)),
            row.time(DeliveryTable.CREATED_AT),
            attempts(row),
            givenUpWith(row),
            state(row),
            row.find(DeliveryTable.ORDERING_KEY).orElse(null));
    return new StoredDelivery(
        delivery,
        row.get(Column.REVISION),
        row.time(DeliveryTable.EVENT_KEPT_UNTIL),
        row.find(DeliveryTable.JOB).orElse(null));
  }

  private static List<Attempt> attempts(Row row) {
    List<String> texts = row.get(DeliveryTable.ATTEMPTS);
    List<String> urls =
        row.find(DeliveryTable.ATTEMPT_URLS).orElse(Collections.nCopies(texts.size(), ""));
    return IntStream.range(0, texts.size())
        .mapToObj(i -> attempt(texts.get(i), urls.get(i)))
        .toList();
  }

  /** Format 1 knew one cause, and did not name it. */
  private static @Nullable ErrorCode givenUpWith(Row row) {
    boolean givenUp = row.get(DeliveryTable.STATUS).equals("givenUp");
    return row.find(DeliveryTable.GIVEN_UP_WITH)
        .map(ErrorCode::of)
        .orElse(givenUp ? ErrorCode.ENDPOINT_UNAVAILABLE : null);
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
    return switch (row.get(DeliveryTable.STATUS)) {
      case "delivered" ->
          new State.Delivered(row.time(DeliveryTable.FINISHED_AT), row.time(Column.EXPIRES_AT));
      case "failed", "givenUp" ->
          new State.Failed(row.time(DeliveryTable.FINISHED_AT), row.time(Column.EXPIRES_AT));
      case "held" -> new State.Backlogged(row.time(DeliveryTable.NEXT_ATTEMPT_AT));
      default -> scheduled(row);
    };
  }

  /** These states share one status. Each but waiting has a column that the others lack. */
  private static State.Scheduled scheduled(Row row) {
    Instant dueAt = row.time(DeliveryTable.NEXT_ATTEMPT_AT);
    Optional<Reminder> reminder =
        row.find(DeliveryTable.DUE_POSITION)
            .map(Times::fromSortable)
            .map(at -> new Reminder(at, row.get(DeliveryTable.MESSAGES_SENT).intValue()));
    if (row.find(DeliveryTable.LEASE_UNTIL).isPresent()) {
      return new State.Leased(dueAt, row.time(DeliveryTable.LEASE_UNTIL), reminder.orElse(null));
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
