package postrider.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Records what the clients did and were told, and every observed write and request. It uses none of
 * the product's rules.
 */
final class Model {
  static final int MAX_ATTEMPTS = 5;

  /**
   * An event as its publisher knows it. The time, the resource and the channel are null if the
   * publisher gave none.
   */
  record Publication(
      String project,
      String id,
      String type,
      Long occurredAt,
      String resource,
      String channel,
      String data) {
    String key() {
      return project + "#" + id;
    }
  }

  /** A replay that was not refused. */
  record Replay(KnownEndpoint endpoint, Predicate<KnownEvent> mayCover, boolean includeDelivered) {}

  /**
   * A call to send one event that was not refused. {@code after} is the id of an earlier delivery,
   * or null.
   */
  record SendCall(KnownEvent event, KnownEndpoint endpoint, String after) {}

  final Set<SendCall> sendCalls = new LinkedHashSet<>();

  /** The ids of the deliveries that such calls returned. */
  final Set<String> sent = new LinkedHashSet<>();

  final List<String> projects = new ArrayList<>();

  /**
   * When each project's erasure was acknowledged, or {@code Long.MAX_VALUE} if it was only
   * requested.
   */
  final Map<String, Long> erased = new TreeMap<>();

  final Map<String, KnownEndpoint> endpoints = new LinkedHashMap<>();
  final Map<String, Publication> published = new LinkedHashMap<>();
  final Set<String> accepted = new LinkedHashSet<>();

  /**
   * When each event was put into the ingest queue or the outbox, and which events came by another
   * way than the queue.
   */
  final Map<String, List<Long>> queuedAt = new LinkedHashMap<>();

  final Set<String> sentOtherwise = new LinkedHashSet<>();

  /** When each item of the outbox was last put. */
  final Map<String, Long> putAt = new LinkedHashMap<>();

  final Map<String, KnownEvent> stored = new LinkedHashMap<>();
  final Map<String, KnownDelivery> deliveries = new LinkedHashMap<>();

  /** The deliveries that a manifest has named. */
  final Set<String> manifested = new LinkedHashSet<>();

  /** The event of each event key. */
  final Map<String, KnownEvent> byKey = new HashMap<>();

  /** When the last call to erase each resource ended, by project and resource. */
  final Map<String, Long> resourceErasedAt = new HashMap<>();

  /** For each event, when the first erasure of its resource that surely covers it was answered. */
  final Map<String, Long> coveredAt = new HashMap<>();

  final List<Replay> replays = new ArrayList<>();

  final Map<String, KnownJob> jobs = new LinkedHashMap<>();

  /** How many deliveries each job was seen to create or retry. */
  final Map<String, Long> workOfJobs = new LinkedHashMap<>();

  /** The periods for which the stream has lost records, and that the operator has yet to repair. */
  final List<Span> outages = new ArrayList<>();

  /** Checks of what a reply has promised. They run once everything has settled. */
  final List<Runnable> pendingChecks = new ArrayList<>();

  boolean isLive(String project) {
    return !erased.containsKey(project);
  }

  /**
   * The queue and the outbox's stream know when an event was sent. Any other event counts from its
   * acceptance.
   */
  Span sent(String key, Span accepted) {
    var times = new ArrayList<>(queuedAt.getOrDefault(key, List.of()));
    if (times.isEmpty() || sentOtherwise.contains(key)) {
      times.addAll(List.of(accepted.start(), accepted.end()));
    }
    return new Span(Collections.min(times), Collections.max(times));
  }

  /** Whether a delivery of a live project is queued, and neither finished nor in the lists. */
  boolean isUnlisted(String id) {
    KnownDelivery delivery = deliveries.get(id);
    return isLive(byKey.get(id.substring(4, 37)).project)
        && (delivery == null || (delivery.isUnfinished() && delivery.row.text("st").isEmpty()));
  }

  /**
   * Whether an erasure of the event's resource had been answered by then, whatever became of its
   * job.
   */
  boolean isCovered(KnownEvent event, long time) {
    return coveredAt.getOrDefault(event.toString(), Long.MAX_VALUE) < time;
  }

  boolean mayBeErased(KnownEvent event) {
    Publication sent = published.get(event.toString());
    return event.mayBeErased
        || (sent != null
            && event.sent.start()
                <= resourceErasedAt.getOrDefault(event.project + "#" + sent.resource(), -1L));
  }

  Stream<KnownEndpoint> endpointWith(String id) {
    return endpoints.values().stream().filter(one -> id.equals(one.id));
  }

  /** An endpoint whose creation got no reply could have any id. */
  boolean hasRefusedSender(String endpoint, Lambda.Run run) {
    return endpoints.values().stream()
        .anyMatch(one -> (one.id == null || one.id.equals(endpoint)) && one.hasRefusedSender(run));
  }

  Stream<String> liveProjects() {
    return projects.stream().filter(this::isLive);
  }

  Stream<KnownEndpoint> liveEndpoints() {
    return endpoints.values().stream().filter(one -> one.id != null && isLive(one.project));
  }

  Stream<KnownEvent> eventsOf(String project) {
    return stored.values().stream().filter(event -> event.project.equals(project));
  }

  long countServiceEvents(String type, KnownDelivery delivery) {
    return eventsOf(delivery.event.project)
        .filter(one -> one.type.equals(type) && one.header.contains(delivery.id + '"'))
        .count();
  }
}
