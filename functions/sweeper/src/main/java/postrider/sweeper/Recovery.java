package postrider.sweeper;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.job.Task;
import postrider.runtime.Deadline;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.service.job.Jobs;
import postrider.store.job.JobStore;
import postrider.store.job.StoredJob;
import postrider.store.list.ListPage;
import postrider.store.queue.DeadLetters;

/** Recovers from dead letters, discarded stream batches and stalled jobs, with no operator. */
@Singleton
record Recovery(
    DeadLetters deadLetters, JobStore store, Jobs jobs, Parallel parallel, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  private static final Duration TIME_FOR_THE_REST = Duration.ofSeconds(45);

  /** An event is accepted a little before it reaches the stream, whose times are rounded down. */
  private static final Duration MARGIN = Duration.ofMinutes(2);

  /** A dead letter is only logged, because the sweeper finds its delivery or job in the table. */
  int clearDeadLetters() {
    return deadLetters.takeMessages(
        bodies -> {
          for (String body : bodies) {
            String start = body.substring(0, Math.min(body.length(), 400));
            LOG.atError().addKeyValue("body", start).log("dead letter");
          }
        });
  }

  /** One job covers all the batches that are waiting, so a long outage does not start thousands. */
  int repairDiscardedBatches() {
    return deadLetters.takeStreamBatches(
        bodies -> {
          Period period = periodOf(bodies, clock.instant());
          LOG.atError()
              .addKeyValue("job", jobs.start(null, new Task.Repair(period)).id())
              .addKeyValue("since", period.since())
              .addKeyValue("until", period.until())
              .log("discarded stream batch");
        });
  }

  void wakeJobs(Deadline deadline, Faults faults) {
    Consumer<StoredJob> wake = one -> jobs.save(Optional.of(one), one.job());
    String after = "";
    do {
      ListPage<Supplier<Optional<StoredJob>>> page = store.overdue(after);
      parallel.each(page.items(), load -> faults.run(() -> load.get().ifPresent(wake)));
      after = page.nextCursor();
    } while (after != null && deadline.allows(TIME_FOR_THE_REST));
  }

  /** The acceptance times that a repair must cover for these discarded batches. */
  static Period periodOf(List<String> bodies, Instant now) {
    return bodies.stream().map(body -> periodOf(body, now)).reduce(Period::joined).orElseThrow();
  }

  /** https://docs.aws.amazon.com/lambda/latest/dg/services-dynamodb-errors.html */
  private static Period periodOf(String body, Instant now) {
    try {
      Fields batch = Fields.of(body).object("DDBStreamBatchInfo").orElseThrow();
      return new Period(
          batch.time("approximateArrivalOfFirstRecord").orElseThrow().minus(MARGIN),
          batch.time("approximateArrivalOfLastRecord").orElseThrow().plus(MARGIN));
    } catch (Refusal | NoSuchElementException e) {
      // The batch's time is unknown. The stream keeps records for 24 hours, and this message may
      // have waited too.
      return new Period(now.minus(Duration.ofDays(2)), now);
    }
  }
}
