package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Times;
import postrider.core.delivery.Delivery;
import postrider.core.event.Event;
import postrider.core.id.DeliveryId;
import postrider.core.id.ProjectId;
import postrider.runtime.Caches;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.service.delivery.Transitions;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.Manifests;
import postrider.store.event.EventStore;
import postrider.store.project.ProjectStore;

/**
 * Makes sure that each delivery of a manifest is finished, or else is in an index that the sweeper
 * reads.
 */
@Singleton
final class DeliveryReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryReconciler.class);

  /** A row of this age that an index does not show is taken to be gone. */
  private static final Duration MAX_INDEX_LAG = Duration.ofDays(1);

  private static final int MAX_PROJECTS = 100_000;

  private final ProjectStore projects;
  private final EventStore events;
  private final DeliveryStore deliveries;
  private final Transitions transitions;
  private final Parallel parallel;
  private final Clock clock;
  private final Map<String, ProjectId> projectsByDigest = Caches.bounded(MAX_PROJECTS);

  DeliveryReconciler(
      ProjectStore projects,
      EventStore events,
      DeliveryStore deliveries,
      Transitions transitions,
      Parallel parallel,
      Clock clock) {
    this.projects = projects;
    this.events = events;
    this.deliveries = deliveries;
    this.transitions = transitions;
    this.parallel = parallel;
    this.clock = clock;
  }

  /** Returns the entries that must be checked again. */
  List<Manifests.Entry> settle(List<Manifests.Entry> entries, Faults faults) {
    Map<String, ProjectId> found = projectsOf(entries);
    var ids = new LinkedHashMap<ProjectId, List<DeliveryId>>();
    for (Manifests.Entry entry : entries) {
      Optional.ofNullable(found.get(entry.projectDigest()))
          .ifPresent(
              project ->
                  entry
                      .deliveries()
                      .forEach(ids.computeIfAbsent(project, first -> new ArrayList<>())::add));
    }
    var visibility = deliveries.visibility(ids);
    List<Boolean> settled =
        parallel.map(
            entries,
            entry -> {
              ProjectId project = found.get(entry.projectDigest());
              return project == null
                  ? isGone(Times.fromSortable(entry.projectDigest()))
                  : faults
                      .guard(() -> settle(project, entry, id -> visibility.apply(project, id)))
                      .orElse(false);
            });
    return IntStream.range(0, entries.size())
        .filter(i -> !settled.get(i))
        .mapToObj(entries::get)
        .toList();
  }

  private Map<String, ProjectId> projectsOf(List<Manifests.Entry> entries) {
    var found = new ConcurrentHashMap<String, ProjectId>();
    parallel.each(
        entries.stream().map(Manifests.Entry::projectDigest).distinct().toList(),
        digest ->
            Optional.ofNullable(projectsByDigest.get(digest))
                .or(() -> projects.withDigest(digest))
                .ifPresent(project -> found.put(digest, project)));
    projectsByDigest.putAll(found);
    return found;
  }

  private boolean settle(
      ProjectId project,
      Manifests.Entry entry,
      Function<DeliveryId, DeliveryStore.Visibility> visibility) {
    entry
        .deliveries()
        .filter(id -> visibility.apply(id) == DeliveryStore.Visibility.UNLISTED)
        .forEach(id -> deliveries.list(project, id));
    List<DeliveryId> missing =
        entry
            .deliveries()
            .filter(id -> visibility.apply(id) == DeliveryStore.Visibility.MISSING)
            .toList();
    if (missing.isEmpty() || !projects.isLive(project, entry.projectDigest())) {
      return true;
    }
    Optional<Event> event = events.withKey(project, entry.event());
    if (event.isEmpty() && !isGone(entry.event().acceptedAt())) {
      return false;
    }
    event
        .filter(one -> one.takesDeliveriesAt(clock.instant()))
        .ifPresentOrElse(
            one -> parallel.each(missing, id -> createMissing(one, id)),
            () ->
                missing.forEach(
                    id ->
                        LOG.atError()
                            .addKeyValue("project", project)
                            .addKeyValue("delivery", id)
                            .log("expired before its audit")));
    return true;
  }

  /**
   * The delivery's message may still be in a queue. If not, the sweeper sends one, as for any new
   * row.
   */
  private void createMissing(Event event, DeliveryId id) {
    Delivery missing =
        Delivery.fromFanOut(
            event, id.endpoint(), clock.instant().minus(Manifests.RECONCILED_AFTER));
    if (!transitions.create(event, missing, null).delivery().isUntouched()) {
      // A sender has leased it since we found it missing.
      deliveries.list(event.project(), id);
    }
  }

  private boolean isGone(Instant createdAt) {
    return clock.instant().isAfter(createdAt.plus(MAX_INDEX_LAG));
  }
}
