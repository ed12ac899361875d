package postrider.simulation;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An event that was seen to be stored. */
final class KnownEvent {
  private static final Pattern MESSAGE_NAME = Pattern.compile("\"ref\":\"(\\w+)\"");

  final String project;
  final String id;
  final String type;
  final String head;

  /** Each is empty for none. */
  final String channel;

  final String resource;

  /** Events are numbered as they are stored, which within a batch and a resource is by index. */
  final int number;

  final String data;
  final long occurredAt;

  /** It was accepted at some time of this span, at whose end it was stored. */
  final Span accepted;

  /** It goes by the endpoints as they were at some time of this span. */
  final Span sent;

  /** Whether its publisher wrote its time without a fraction. */
  final boolean inWholeSeconds;

  /** Null for a service event. */
  final Model.Publication publication;

  /** Whether it came through the Svix API, under another name and with a retention of an hour. */
  final boolean isMessage;

  /** Whether that retention has taken its data. */
  boolean expired;

  final long storedAt;
  final List<KnownDelivery> deliveries = new ArrayList<>();
  long fannedOutBy = Long.MAX_VALUE;
  boolean deleted;

  /** Whether somebody has asked for its erasure, and when that was seen to be written. */
  boolean mayBeErased;

  long erasedAt = Long.MAX_VALUE;

  KnownEvent(Item row, Span accepted, Model model) {
    this.project = row.text("pk").split("#", -1)[0];
    this.head = row.text("head").replaceFirst(",\"aside\":.*", "}");
    this.data = row.text("data");
    this.id = field("id");
    this.type = field("type");
    this.occurredAt = Instant.parse(field("occurredAt")).toEpochMilli();
    this.accepted = accepted;
    this.sent = model.sent(toString(), accepted);
    Matcher name = MESSAGE_NAME.matcher(row.text("head"));
    this.isMessage = name.find();
    this.publication = model.published.get(isMessage ? project + "#" + name.group(1) : toString());
    Model.Publication published = publication;
    this.inWholeSeconds =
        published != null && published.occurredAt() != null && occurredAt % Fate.SECOND == 0;
    this.channel = published == null ? "" : requireNonNullElse(published.channel(), "");
    this.resource = published == null ? "" : requireNonNullElse(published.resource(), "");
    this.number = model.stored.size();
    this.storedAt = accepted.end();
  }

  boolean isService() {
    return type.startsWith("webhook_");
  }

  boolean isTest() {
    return type.equals("webhook_endpoint.test");
  }

  boolean isErased() {
    return erasedAt != Long.MAX_VALUE;
  }

  /** It was stored without its resource. */
  boolean wasErasedOnArrival() {
    return erasedAt <= storedAt;
  }

  void fannedOutBy(long time) {
    fannedOutBy = Math.min(fannedOutBy, time);
  }

  /** The endpoint's delivery, or else those that a replay has sent again. */
  Stream<KnownDelivery> deliveriesTo(String endpoint, boolean sentAgain) {
    return deliveries.stream()
        .filter(one -> one.endpoint.equals(endpoint) && one.sentAgain == sentAgain);
  }

  private String field(String name) {
    return head.split("\"" + name + "\":\"", -1)[1].split("\"", -1)[0];
  }

  @Override
  public String toString() {
    return project + "#" + id;
  }

  String envelope() {
    return head.substring(0, head.length() - 1) + ",\"data\":" + data + "}";
  }
}
