package postrider.sender;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Reminder;
import postrider.runtime.Deadline;
import postrider.runtime.Metrics;
import postrider.runtime.Parallel;
import postrider.store.delivery.Parcels;
import postrider.store.delivery.Parcels.Parcel;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.queue.DeliveryMessage;
import postrider.store.queue.DeliveryQueue;

/** Decides what each message of a batch calls for, and does all of it side by side. */
@Singleton
final class Sender {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

  private enum Verdict {
    /** The message has nothing left to do. */
    DONE,
    DELIVERED("Delivered"),
    TO_BE_RETRIED("FailedAttempts"),
    FAILED("FailedAttempts", "FailedDeliveries"),
    /** It belongs on the slow queue, now or later. */
    MOVE,
    /** We failed, and it must come again. */
    FAULT("Faults");

    private final String metrics;

    Verdict(String... metrics) {
      this.metrics = String.join(" ", metrics);
    }

    Stream<String> metrics() {
      return Stream.of(metrics.split(" ")).filter(name -> !name.isEmpty());
    }
  }

  private final Parcels parcels;
  private final Attempts attempts;
  private final DeliveryQueue queue;
  private final Parallel parallel;
  private final Metrics metrics;
  private final Clock clock;

  Sender(
      Parcels parcels,
      Attempts attempts,
      DeliveryQueue queue,
      Parallel parallel,
      Metrics metrics,
      Clock clock) {
    this.metrics = metrics;
    this.parcels = parcels;
    this.attempts = attempts;
    this.queue = queue;
    this.parallel = parallel;
    this.clock = clock;
  }

  /** Returns the messages that can be deleted. */
  Set<DeliveryMessage> handle(List<DeliveryMessage> messages, Deadline deadline) {
    Function<DeliveryMessage, Optional<Parcel>> loaded = parcels.load(messages);
    List<Verdict> verdicts =
        parallel.map(
            messages,
            message -> {
              try {
                return loaded
                    .apply(message)
                    .map(parcel -> handle(message, parcel, deadline))
                    .orElse(Verdict.DONE);
              } catch (RuntimeException e) {
                LOG.atError()
                    .setCause(e)
                    .addKeyValue("project", message.project())
                    .addKeyValue("delivery", message.delivery())
                    .log("Could not handle a delivery");
                return Verdict.FAULT;
              }
            });
    metrics.count(verdicts.stream().flatMap(Verdict::metrics).toList());
    Function<Verdict, List<DeliveryMessage>> judged =
        verdict ->
            IntStream.range(0, messages.size())
                .filter(i -> verdicts.get(i) == verdict)
                .mapToObj(messages::get)
                .toList();
    List<DeliveryMessage> unmoved =
        queue.send(judged.apply(Verdict.MOVE).stream().map(DeliveryMessage::onSlowQueue).toList());
    var handled = new HashSet<>(messages);
    judged.apply(Verdict.FAULT).forEach(handled::remove);
    handled.removeIf(message -> unmoved.contains(message.onSlowQueue()));
    return handled;
  }

  private Verdict handle(DeliveryMessage message, Parcel parcel, Deadline deadline) {
    Instant now = clock.instant();
    if (!parcel.stored().delivery().awaitsAttempt(message.due(), now)) {
      return Verdict.DONE;
    }
    if (now.isBefore(message.due())) {
      // Clocks differ a little. A wait too long for one delay is the sweeper's, so hops are
      // bounded.
      return message.due().isAfter(now.plus(Reminder.LONGEST_DELAY)) ? Verdict.DONE : Verdict.MOVE;
    }
    StoredEndpoint endpoint = parcel.endpoint().get();
    if (!message.slow() && now.isBefore(endpoint.slowUntil())) {
      return Verdict.MOVE;
    }
    return attempts
        .make(parcel.stored(), endpoint, parcel.envelope().get(), deadline)
        .map(
            delivery ->
                switch (delivery.status()) {
                  case DELIVERED -> Verdict.DELIVERED;
                  case PENDING -> Verdict.TO_BE_RETRIED;
                  case FAILED -> Verdict.FAILED;
                })
        .orElse(Verdict.DONE);
  }
}
