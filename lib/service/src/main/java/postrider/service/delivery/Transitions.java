package postrider.service.delivery;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.ServiceEvents;
import postrider.core.delivery.Transition;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.service.ServiceEventStore;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.StoredDelivery;
import postrider.store.event.EventStore;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/**
 * Saves every change of a delivery. It first extends the event's TTL if needed, then saves the
 * delivery with any service event, and then queues its message.
 */
@Singleton
public record Transitions(
    DeliveryStore deliveries,
    EventStore events,
    DeliveryQueue queue,
    ServiceEventStore serviceEvents,
    Transactions transactions,
    DeliveryPolicy policy,
    Parallel parallel,
    Clock clock,
    RandomGenerator random) {
  /** The deliveries that were saved, and how many of their messages may not have been sent. */
  public record Done(List<Delivery> saved, int unsent) {
    public int written() {
      return saved.size();
    }
  }

  /**
   * Creates the delivery, with the job's mark if one is given, unless it exists. Returns the stored
   * delivery.
   */
  public StoredDelivery create(Event event, Delivery delivery, @Nullable String job) {
    return deliveries.add(
        revised(StoredDelivery.unwritten(event, delivery).markedBy(job), delivery));
  }

  /** Creates the delivery and queues it. Returns false if it exists. */
  public boolean start(Event event, Delivery delivery) {
    StoredDelivery fresh = revised(StoredDelivery.unwritten(event, delivery), delivery);
    boolean created = deliveries.add(fresh).revision() == fresh.revision();
    if (created) {
      queue(List.of(Transition.to(delivery)));
    }
    return created;
  }

  /** Returns empty if somebody else has written the delivery since it was read. */
  public Optional<StoredDelivery> perform(StoredDelivery read, Transition transition) {
    Optional<StoredDelivery> saved = save(read, transition);
    saved.ifPresent(unused -> queue(List.of(transition)));
    return saved;
  }

  /** A transition, and the delivery as it was read. */
  public record Change(StoredDelivery read, Transition transition) {}

  /**
   * Does {@link #perform} for each item of a sender's batch. The changes that touch only their own
   * row are saved in one call. {@code then} runs for all items in parallel. Its supplier gives the
   * saved delivery. If that call did not save the item, the supplier does, and can throw.
   */
  public <T> void performTogether(
      List<T> items,
      Function<T, Change> change,
      BiConsumer<T, Supplier<Optional<StoredDelivery>>> then) {
    List<Change> changes = items.stream().map(change).toList();
    List<Change> plain = changes.stream().filter(this::needsOnlyItsRow).toList();
    List<StoredDelivery> next =
        plain.stream().map(one -> revised(one.read(), one.transition().next())).toList();
    List<Boolean> written =
        plain.size() > 1
            ? deliveries.tryAll(plain.stream().map(Change::read).toList(), next)
            : List.of(false);
    Function<Change, Optional<StoredDelivery>> finish =
        one -> {
          int at = plain.indexOf(one);
          if (at < 0) {
            return perform(one.read(), one.transition());
          }
          // A second try uses the same revision, so that it recognises a first that did succeed.
          return written.get(at)
              ? Optional.of(next.get(at))
              : save(one.read(), one.transition(), next.get(at));
        };
    parallel.each(
        IntStream.range(0, items.size()).boxed().toList(),
        i -> then.accept(items.get(i), () -> finish.apply(changes.get(i))));
  }

  private boolean needsOnlyItsRow(Change change) {
    Transition transition = change.transition();
    return transition.serviceEvent() == null
        && transition.source() == null
        && !transition.next().needsEventUntil(policy).isAfter(change.read().eventKeptUntil());
  }

  /** Performs each transition that is not empty. */
  public Done performAll(
      List<StoredDelivery> read, Function<Delivery, Optional<Transition>> decide) {
    return writeAll(
        read, one -> decide.apply(one.delivery()).filter(next -> save(one, next).isPresent()));
  }

  /** Writes in parallel, and queues the resulting transitions. A fault stops no other write. */
  public <T> Done writeAll(List<T> items, Function<T, Optional<Transition>> write) {
    var faults = new Faults();
    List<Transition> written =
        parallel
            .map(items, item -> faults.guard(() -> write.apply(item)).flatMap(next -> next))
            .stream()
            .flatMap(Optional::stream)
            .toList();
    var done = new Done(written.stream().map(Transition::next).toList(), queue(written));
    faults.rethrow();
    return done;
  }

  /** Returns how many messages may not have been sent. If nobody tries again, the sweeper will. */
  private int queue(List<Transition> written) {
    var messages = new ArrayList<DeliveryMessage>();
    for (Transition one : written) {
      if (one.source() != null) {
        messages.add(DeliveryMessage.of(one.next(), one.source()));
      }
    }
    return queue.send(messages).size();
  }

  private Optional<StoredDelivery> save(StoredDelivery read, Transition transition) {
    return save(read, transition, revised(read, transition.next()));
  }

  private Optional<StoredDelivery> save(
      StoredDelivery read, Transition transition, StoredDelivery next) {
    if (!read.isWritten()) {
      return saveFirst(read, transition, next);
    }
    Delivery delivery = transition.next();
    Optional<Envelope> serviceEvent =
        Optional.ofNullable(transition.serviceEvent())
            .flatMap(type -> ServiceEvents.about(delivery, type, clock.instant(), random));
    if (serviceEvent.isEmpty()) {
      return deliveries.save(read, next) ? Optional.of(next) : Optional.empty();
    }
    Write row = deliveries.saving(read, next);
    Write event = serviceEvents.adding(delivery.project(), serviceEvent.get());
    boolean lostRace = transactions.commit(List.of(row, event)).filter(row::equals).isPresent();
    return lostRace ? Optional.empty() : Optional.of(next);
  }

  /**
   * Saves a delivery that had no row, and takes over one that the reconciler or a job has just
   * created. A service event is saved only with an update, so then the row is first created.
   */
  private Optional<StoredDelivery> saveFirst(
      StoredDelivery read, Transition transition, StoredDelivery next) {
    StoredDelivery existing =
        deliveries.add(transition.serviceEvent() == null ? next : revised(read, read.delivery()));
    if (existing.revision() == next.revision()) {
      return Optional.of(next);
    }
    return existing.delivery().isUntouched() ? save(existing, transition) : Optional.empty();
  }

  /** An event must outlive its deliveries, so its TTL is extended first if necessary. */
  private StoredDelivery revised(StoredDelivery read, Delivery next) {
    Instant needed = next.needsEventUntil(policy);
    Instant keptUntil = read.eventKeptUntil();
    if (needed.isAfter(keptUntil)) {
      keptUntil = needed.plus(Event.MARGIN);
      events.keep(next, keptUntil);
    }
    return new StoredDelivery(next, random.nextLong(), keptUntil, read.job());
  }
}
