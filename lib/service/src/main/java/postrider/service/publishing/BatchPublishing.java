package postrider.service.publishing;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import postrider.core.Refusal;
import postrider.core.Unavailable;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.core.project.Project;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.store.event.EventStore;
import postrider.store.event.StoredEvent;

/** Publishes many events in one call. Sending the same batch again always makes progress. */
@Singleton
public record BatchPublishing(
    Publishing publishing, EventStore events, Parallel parallel, Clock clock) {

  /** Publishes each event as if by itself, and reports each result with the event's index. */
  public void publishAll(
      Project project,
      SortedMap<Integer, Publication> batch,
      Publishing.Check check,
      Instant now,
      BiConsumer<Integer, EventHeader> accepted,
      BiConsumer<Integer, RuntimeException> failed) {
    var existing = new StoredEvents(project, batch.values());
    var inDoubt = new ConcurrentHashMap<Integer, RuntimeException>();
    parallel.each(
        runs(project, batch),
        run -> {
          boolean runFailed = false;
          for (var item : run.entrySet()) {
            Envelope envelope = item.getValue().envelope();
            try {
              Optional<Envelope> taken = existing.find(envelope);
              if (taken.isEmpty()) {
                requireMayPublish(
                    now, runFailed && Publishing.isOrdered(project, envelope.header()));
                taken = publishing.add(project, item.getValue(), check, now);
                // One repeat suggests that there are more. Finding each by a failed write could use
                // up the call's time.
                taken.ifPresent(any -> existing.readOnce());
              }
              accepted.accept(
                  item.getKey(), Publishing.requireRepeat(envelope, taken.orElse(envelope)));
            } catch (Refusal e) {
              failed.accept(item.getKey(), e);
            } catch (RuntimeException e) {
              runFailed = true;
              inDoubt.put(item.getKey(), e);
            }
          }
        });
    if (inDoubt.isEmpty()) {
      return;
    }
    // These may be stored after all, by an earlier call or by a write whose reply was lost.
    var doubtful = new TreeMap<>(batch);
    doubtful.keySet().retainAll(inDoubt.keySet());
    var stored = new StoredEvents(project, doubtful.values());
    stored.readOnce();
    inDoubt.forEach(
        (index, cause) -> {
          Envelope envelope = requireNonNull(batch.get(index)).envelope();
          try {
            Envelope found = stored.find(envelope).orElseThrow(() -> cause);
            accepted.accept(index, Publishing.requireRepeat(envelope, found));
          } catch (RuntimeException e) {
            failed.accept(index, e);
          }
        });
  }

  private void requireMayPublish(Instant start, boolean wouldOvertake) {
    if (clock.instant().isAfter(start.plus(Deadline.API_WORK_TIMEOUT))) {
      throw new Unavailable("The batch ran out of time before this event. Send it again.");
    }
    if (wouldOvertake) {
      throw new Unavailable("An earlier event of its resource has failed. Send both again.");
    }
  }

  /**
   * Splits the batch into runs, each of which is published in order. Events share a run if they
   * have the same id, so that the first wins, or the same ordering group.
   */
  private static List<SortedMap<Integer, Publication>> runs(
      Project project, SortedMap<Integer, Publication> batch) {
    var runOf = new HashMap<Object, SortedMap<Integer, Publication>>();
    batch.forEach(
        (index, publication) -> {
          EventHeader event = publication.envelope().header();
          List<Object> keys =
              Publishing.isOrdered(project, event)
                  ? List.of(event.id(), requireNonNull(event.resource()))
                  : List.of(event.id());
          var run = new TreeMap<>(Map.of(index, publication));
          keys.forEach(key -> run.putAll(runOf.getOrDefault(key, run)));
          runOf.replaceAll((key, other) -> run.containsKey(other.firstKey()) ? run : other);
          keys.forEach(key -> runOf.put(key, run));
        });
    var byFirst = new TreeMap<Integer, SortedMap<Integer, Publication>>();
    runOf.values().forEach(run -> byFirst.put(run.firstKey(), run));
    return List.copyOf(byFirst.values());
  }

  /**
   * The stored events that already have these publications' ids. It finds none until {@link
   * #readOnce} is called.
   */
  private final class StoredEvents {
    private final Project project;
    private final List<EventId> ids;
    private final AtomicBoolean asked = new AtomicBoolean();
    private volatile Function<EventId, Optional<StoredEvent>> found = id -> Optional.empty();

    StoredEvents(Project project, Collection<Publication> publications) {
      this.project = project;
      this.ids = publications.stream().map(one -> one.envelope().header().id()).toList();
    }

    /**
     * Reads them all in one call. A failure is only logged, because each event still gets a correct
     * answer without it.
     */
    void readOnce() {
      if (!asked.getAndSet(true)) {
        Faults.logged(
            "Could not read which of a batch's events are stored",
            () -> found = events.findAll(project.id(), ids));
      }
    }

    Optional<Envelope> find(Envelope envelope) {
      return found.apply(envelope.header().id()).map(StoredEvent::envelope);
    }
  }
}
