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
import java.util.function.BiFunction;
import java.util.function.Predicate;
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
import postrider.store.delivery.DeliveryStore.Visibility;
import postrider.store.delivery.Manifests;
import postrider.store.delivery.Manifests.Entry;
import postrider.store.event.EventStore;
import postrider.store.project.ProjectStore;

/**
 * Makes sure that each delivery of a manifest has a row, and is finished, in a backlog, or in an
 * index that the sweeper reads.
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
  List<Entry> settle(List<Entry> entries, Faults faults) {
    Map<String, ProjectId> found = projectsOf(entries);
    var ids = new LinkedHashMap<ProjectId, List<DeliveryId>>();
    for (Entry entry : entries) {
      ProjectId project = found.get(entry.projectDigest());
      if (project != null) {
        entry.deliveries().forEach(ids.computeIfAbsent(project, first -> new ArrayList<>())::add);
      }
    }
    var visibility = deliveries.visibility(ids);
    Predicate<Entry> settle =
        entry -> {
          ProjectId project = found.get(entry.projectDigest());
          return project == null
              ? isGone(Times.fromSortable(entry.projectDigest()))
              : faults.guard(() -> settle(project, entry, visibility)).orElse(false);
        };
    return parallel.map(entries, one -> Optional.of(one).filter(settle.negate())).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private Map<String, ProjectId> projectsOf(List<Entry> entries) {
    var found = new ConcurrentHashMap<String, ProjectId>();
    parallel.each(
        entries.stream().map(Entry::projectDigest).distinct().toList(),
        digest ->
            Optional.ofNullable(projectsByDigest.get(digest))
                .or(() -> projects.withDigest(digest))
                .ifPresent(project -> found.put(digest, project)));
    projectsByDigest.putAll(found);
    return found;
  }

  private boolean settle(
      ProjectId project, Entry entry, BiFunction<ProjectId, DeliveryId, Visibility> visibility) {
    var missing = new ArrayList<DeliveryId>();
    for (DeliveryId id : entry.deliveries().toList()) {
      switch (visibility.apply(project, id)) {
        case UNLISTED -> deliveries.showToSweeper(project, id);
        case MISSING -> missing.add(id);
        default -> {}
      }
    }

    if (missing.isEmpty() || !projects.isLive(project, entry.projectDigest())) {
      return true;
    }
    Optional<Event> event = events.withKey(project, entry.event());
    if (event.isEmpty() && !isGone(entry.event().acceptedAt())) {
      return false;
    }
    if (event.isPresent() && event.get().takesDeliveriesAt(clock.instant())) {
      parallel.each(missing, id -> createMissing(event.get(), id));
      return true;
    }
    for (DeliveryId id : missing) {
      LOG.atError()
          .addKeyValue("project", project)
          .addKeyValue("delivery", id)
          .log("expired before its audit");
    }
    return true;
  }

  /**
   * The delivery's message may still be in a queue. If not, the sweeper sends one, as for any new
   * row.
   */
  private void createMissing(Event event, DeliveryId id) {
    Instant queuedAt = clock.instant().minus(Manifests.RECONCILED_AFTER);
    Delivery missing = Delivery.fromFanOut(event, id.endpoint(), queuedAt);
    if (!transitions.create(event, missing, null).delivery().isUntouched()) {
      // A sender has leased it since we found it missing.
      deliveries.showToSweeper(event.project(), id);
    }
  }

  private boolean isGone(Instant createdAt) {
    return clock.instant().isAfter(createdAt.plus(MAX_INDEX_LAG));
  }
}
