package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

import java.util.ArrayList;
import java.util.List;

/** An endpoint as its owner knows it, from the calls that were made and their replies. */
final class KnownEndpoint {
  /** How long a sender may remember that a role refused it. */
  private static final long REFUSAL_CACHE_TIME = 5 * SECOND;

  final String project;
  final String name;
  final SettingHistory<List<String>> eventTypes;
  final SettingHistory<List<String>> channels;

  /**
   * The value of {@code data.s} that the content filter requires, or empty if there is no filter.
   */
  final SettingHistory<String> filter;

  final String firstFilter;

  /** The value is "envelope", "data" or "template". */
  final SettingHistory<String> bodyFormat;

  final boolean ordered;
  final String kind;
  final boolean pulled;
  final boolean signsBody;
  final boolean needsToken;
  final boolean needsCertificate;

  /** The version of its OAuth secret and its certificate. */
  final SettingHistory<Integer> credentialsVersion;

  final SettingHistory<Boolean> paused;
  final SettingHistory<Boolean> muted;

  /** Disabling an endpoint through the Svix API also mutes it. */
  final SettingHistory<Boolean> disabledInSvix;

  /** The rate limit per second, or zero if there is none. */
  final int rate;

  final List<Span> creations = new ArrayList<>();
  final List<Span> disablings = new ArrayList<>();

  /** The id is null until a call to create the endpoint has had a reply. */
  String id;

  String secret;
  String externalId;
  long createdAt;
  long disabledAt = Long.MAX_VALUE;

  /** When the owner first asked to disable it, and to delete it. */
  long disablingFrom = Long.MAX_VALUE;

  long deletingFrom = Long.MAX_VALUE;

  /** When its deletion was acknowledged. */
  long deletedBy = Long.MAX_VALUE;

  int healthChanges;

  /** The URL is null unless the kind is http. */
  String url;

  private final SimulationContext sim;
  private long refusedAt;

  KnownEndpoint(
      SimulationContext sim, String project, String name, List<String> eventTypes, int rate) {
    this.sim = sim;
    this.project = project;
    this.name = name;
    this.eventTypes = new SettingHistory<>(sim, eventTypes);
    this.channels = new SettingHistory<>(sim, List.of());
    this.firstFilter = sim.chance(0.3) ? "é" : "";
    this.filter = new SettingHistory<>(sim, firstFilter);
    this.ordered = sim.chance(0.4);
    this.kind =
        sim.chance(0.55) ? "http" : sim.oneOf(List.of("pull", "pull", "sqs", "eventbridge"));
    this.pulled = kind.equals("pull");
    this.signsBody = !isBus() && sim.chance(0.25);
    this.needsToken = kind.equals("http") && sim.chance(0.4);
    this.needsCertificate = kind.equals("http") && sim.chance(0.3);
    this.credentialsVersion = new SettingHistory<>(sim, 0);
    this.bodyFormat = new SettingHistory<>(sim, "envelope");
    this.paused = new SettingHistory<>(sim, false);
    this.muted = new SettingHistory<>(sim, false);
    this.disabledInSvix = new SettingHistory<>(sim, false);
    this.rate = rate;
  }

  /**
   * Whether the event must reach it. A creation that overlaps the publish call may count either
   * way.
   */
  boolean mustGet(KnownEvent event) {
    return existedFor(event, event.sent.start())
        && event.occurredAt < disabledAt
        && !overlaps(creations, createdAt, event)
        && (!mayBeDeleted() || event.sent.end() < Math.min(disablingFrom, deletingFrom))
        // A deleted endpoint gets no sequence number, not even for an event that waited in the
        // outbox or queue.
        && (!ordered || event.storedAt < deletingFrom)
        && (event.isTest() || muted.during(event.sent).noneMatch(is -> is))
        && surelyWants(event, event.sent);
  }

  /**
   * Whether the event may reach it. An overlapping disabling, deletion, muting or filter change may
   * count either way.
   */
  boolean mayGet(KnownEvent event) {
    return existedFor(event, event.sent.end())
        && (event.occurredAt < disabledAt || overlaps(disablings, disabledAt, event))
        && event.sent.start() <= deletedBy
        && (event.isTest() || muted.during(event.sent).anyMatch(is -> !is))
        && mayWant(event, event.sent);
  }

  /**
   * A bus takes only objects and is not told the delivery's id, so it is sent each event's envelope
   * once.
   */
  boolean isBus() {
    return kind.equals("eventbridge");
  }

  /**
   * Records that its token server, role, queue or bus failed a sender without giving an HTTP
   * status.
   */
  void refuseSender() {
    sim.log(name + " refuses a sender");
    refusedAt = sim.now();
  }

  boolean hasRefusedSender(Lambda.Run run) {
    return refusedAt >= run.start - (needsToken ? 0 : REFUSAL_CACHE_TIME);
  }

  /**
   * A deleted endpoint's filters are purged, and an event that is routed later then passes none.
   */
  boolean mayHaveLostItsFilterFor(KnownEvent event, long routedBy) {
    return mayBeDeleted()
        && deletingFrom <= routedBy
        && filter.during(event.sent).anyMatch(text -> !text.isEmpty());
  }

  boolean mayBeDeleted() {
    return deletingFrom != Long.MAX_VALUE;
  }

  /**
   * An erasure removes the channels and the data, so a repair can no longer match the event.
   * Nothing would be sent anyway.
   */
  boolean surelyWants(KnownEvent event, Span span) {
    return eventTypes.during(span).allMatch(patterns -> wants(patterns, event))
        && channels
            .during(span)
            .allMatch(names -> listens(names, event) && (names.isEmpty() || !event.isErased()))
        && filter
            .during(span)
            .allMatch(text -> passes(text, event) && (text.isEmpty() || !event.isErased()));
  }

  boolean mayWant(KnownEvent event, Span span) {
    return eventTypes.during(span).anyMatch(patterns -> wants(patterns, event))
        && channels.during(span).anyMatch(names -> listens(names, event))
        && filter.during(span).anyMatch(text -> passes(text, event));
  }

  private static boolean passes(String filter, KnownEvent event) {
    return event.isTest() || filter.isEmpty() || event.data.contains("\"s\":\"" + filter + '"');
  }

  private static boolean listens(List<String> channels, KnownEvent event) {
    return event.isTest() || channels.isEmpty() || channels.contains(event.channel);
  }

  private boolean existedFor(KnownEvent event, long sentAt) {
    return createdAt <= event.occurredAt
        || (event.inWholeSeconds && createdAt < event.occurredAt + SECOND && createdAt <= sentAt);
  }

  /**
   * Whether the call that set this time was still running when the event was stored, or, in an
   * ordering group, when the publish call began.
   */
  private boolean overlaps(List<Span> calls, long time, KnownEvent event) {
    long decided = ordered && !event.resource.isEmpty() ? event.accepted.start() : event.storedAt;
    return calls.stream().anyMatch(call -> call.contains(time) && decided <= call.end());
  }

  private boolean wants(List<String> patterns, KnownEvent event) {
    if (event.isTest()) {
      return event.header.contains(id);
    }
    return patterns.stream()
        .anyMatch(
            pattern ->
                pattern.equals("*")
                    ? !event.isServiceEvent()
                    : event.type.matches(pattern.replace(".", "\\.").replace("*", ".*")));
  }

  @Override
  public String toString() {
    return name + " (" + id + ")";
  }
}
