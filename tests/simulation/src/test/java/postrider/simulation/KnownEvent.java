package postrider.simulation;

import static java.util.Objects.requireNonNullElse;
import static postrider.simulation.SimulationContext.SECOND;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the model has observed of a stored event. */
final class KnownEvent {
  private static final Pattern MESSAGE_NAME = Pattern.compile("\"ref\":\"(\\w+)\"");

  final String project;
  final String id;
  final String type;
  final String header;

  /** The channel and the resource are empty if the event has none. */
  final String channel;

  final String resource;

  /**
   * Events are numbered as they are stored. Within one batch and resource, that is the order of the
   * batch.
   */
  final int number;

  final String data;
  final long occurredAt;

  /** The event was accepted during this span, and stored at its end. */
  final Span accepted;

  /** The event is matched against the endpoints as they were at some time in this span. */
  final Span sent;

  /** Whether its publisher wrote its time without a fraction. */
  final boolean inWholeSeconds;

  /** The publication is null for a service event. */
  final Model.Publication publication;

  /**
   * Whether it came through the Svix API, with an id of the publisher's and a payload retention of
   * an hour.
   */
  final boolean isSvixMessage;

  /** Whether the payload retention has removed its data. */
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
    this.header = row.text("head").replaceFirst(",\"aside\":.*", "}");
    this.data = row.text("data");
    this.id = field("id");
    this.type = field("type");
    this.occurredAt = Instant.parse(field("occurredAt")).toEpochMilli();
    this.accepted = accepted;
    this.sent = model.sent(toString(), accepted);
    Matcher name = MESSAGE_NAME.matcher(row.text("head"));
    this.isSvixMessage = name.find();
    this.publication =
        model.published.get(isSvixMessage ? project + "#" + name.group(1) : toString());
    Model.Publication published = publication;
    this.inWholeSeconds =
        published != null && published.occurredAt() != null && occurredAt % SECOND == 0;
    this.channel = published == null ? "" : requireNonNullElse(published.channel(), "");
    this.resource = published == null ? "" : requireNonNullElse(published.resource(), "");
    this.number = model.stored.size();
    this.storedAt = accepted.end();
  }

  boolean isServiceEvent() {
    return type.startsWith("webhook_");
  }

  boolean isTest() {
    return type.equals("webhook_endpoint.test");
  }

  boolean isErased() {
    return erasedAt != Long.MAX_VALUE;
  }

  /** Such an event was stored without its resource. */
  boolean wasErasedOnArrival() {
    return erasedAt <= storedAt;
  }

  void fannedOutBy(long time) {
    fannedOutBy = Math.min(fannedOutBy, time);
  }

  /**
   * Returns the endpoint's first delivery or, with {@code sentAgain}, those that were sent again.
   */
  Stream<KnownDelivery> deliveriesTo(String endpoint, boolean sentAgain) {
    return deliveries.stream()
        .filter(one -> one.endpoint.equals(endpoint) && one.sentAgain == sentAgain);
  }

  private String field(String name) {
    return header.split("\"" + name + "\":\"", -1)[1].split("\"", -1)[0];
  }

  @Override
  public String toString() {
    return project + "#" + id;
  }

  String envelope() {
    return header.substring(0, header.length() - 1) + ",\"data\":" + data + "}";
  }
}
