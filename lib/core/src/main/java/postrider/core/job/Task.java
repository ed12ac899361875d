package postrider.core.job;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Period;
import postrider.core.Times;
import postrider.core.endpoint.EventTypes;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;

/** What a job is to do. */
public sealed interface Task {
  /**
   * The kinds of task. Each constant, in lower case, is a name in the API, in logs and in storage.
   */
  enum Kind {
    REPAIR(Repair.class),
    RECOVER(Recover.class),
    REPLAY(Replay.class),
    DRAIN(BacklogRelease.class),
    SPREAD(DeferredFanOut.class),
    RETIRE(PurgeEndpoint.class),
    SCRUB(PurgeEvent.class),
    ERASURE(PurgeResource.class),
    EXPIRE(Expire.class),
    RENEW(Renew.class),
    UPGRADE(Upgrade.class),
    ERASE(PurgeProject.class);

    private final Class<? extends Task> type;

    Kind(Class<? extends Task> type) {
      this.type = type;
    }
  }

  default String kind() {
    Kind kind =
        Stream.of(Kind.values()).filter(one -> one.type == getClass()).findAny().orElseThrow();
    return kind.name().toLowerCase(Locale.ROOT);
  }

  /** Whether a project's customers can start and cancel such jobs. */
  default boolean isCustomerJob() {
    return this instanceof Recover || this instanceof Replay;
  }

  /** Cuts the task's period so that it starts no earlier than the oldest data that is kept. */
  default Task keptFrom(Instant earliest) {
    return this;
  }

  /** A task for one endpoint. */
  interface ForEndpoint {
    EndpointId endpoint();
  }

  /** A task for the events or deliveries of a period. */
  interface ForPeriod {
    @Nullable Period period();
  }

  /** Runs fan-out again for the events of a period: all, or those of the job's project. */
  record Repair(Period period) implements Task, ForPeriod {
    @Override
    public Task keptFrom(Instant earliest) {
      return new Repair(period.from(earliest));
    }
  }

  /**
   * Retries an endpoint's failed deliveries that were unfinished in a period.
   *
   * @param asked the requested period. It can begin earlier, because a longer retention may have
   *     left deliveries to retry
   */
  record Recover(EndpointId endpoint, Period period, Period asked)
      implements Task, ForEndpoint, ForPeriod {
    public Recover(EndpointId endpoint, Period period) {
      this(endpoint, period, period);
    }

    @Override
    public Task keptFrom(Instant earliest) {
      return new Recover(endpoint, period.from(earliest), asked);
    }
  }

  /**
   * Delivers past events to an endpoint: those of a period, or else those with these ids.
   *
   * @param types narrows the endpoint's own filter
   */
  record Replay(
      EndpointId endpoint,
      @Nullable Period period,
      @Nullable EventTypes types,
      List<EventId> eventIds,
      boolean includeDelivered)
      implements Task, ForEndpoint, ForPeriod {
    @Override
    public Task keptFrom(Instant earliest) {
      return period == null
          ? this
          : new Replay(endpoint, period.from(earliest), types, eventIds, includeDelivered);
    }
  }

  /**
   * Manages an endpoint's backlog. It probes and expires deliveries while the endpoint is paused or
   * suspended, and releases them afterwards.
   */
  record BacklogRelease(EndpointId endpoint) implements Task, ForEndpoint {
    private static final Duration MIN_IDLE_WAIT = Duration.ofMinutes(20);
    private static final Duration MAX_IDLE_AGE = Duration.ofDays(1);

    /**
     * Whether a sender that backlogs a delivery can rely on a job of this age. If not, it restarts
     * the job.
     */
    public static boolean outlastsSender(Duration age) {
      return age.compareTo(Times.SETTLING) < 0;
    }

    /**
     * What a job of this age does when it finds nothing. It polls while a sender may rely on it,
     * and then checks at doubling intervals for rows that the index shows late.
     */
    public static Progress idle(Duration age, Duration poll) {
      return age.compareTo(Times.SETTLING.multipliedBy(2)) <= 0
          ? new Progress(JobCounts.NONE, "", poll)
          : new Progress(
              JobCounts.NONE,
              age.compareTo(MAX_IDLE_AGE) > 0 ? null : "",
              Collections.max(List.of(MIN_IDLE_WAIT, age)));
    }
  }

  /** Queues the first attempts of events that fan-out could not queue at once. */
  record DeferredFanOut(List<Entry> events) implements Task {
    /** One acceptance of an event. */
    public record Entry(EventId id, EventKey key) {}
  }

  /**
   * Fails a deleted endpoint's pending deliveries, and removes its earlier URLs and stored replies.
   */
  record PurgeEndpoint(EndpointId endpoint) implements Task, ForEndpoint {}

  /** Fails an erased event's pending deliveries, and removes the replies that they captured. */
  record PurgeEvent(EventKey event) implements Task {}

  /**
   * Erases the events of a resource, and purges each.
   *
   * @param resourceId empty once the job is done
   */
  record PurgeResource(String resourceId) implements Task {
    /** In a checkpoint, this prefix precedes the id of the last outbox item that was processed. */
    public static final String IN_OUTBOX = "outbox:";

    @Override
    public String toString() {
      return "PurgeResource";
    }
  }

  /**
   * Removes the data of events that were accepted in a period with this custom retention. Each
   * event loses its data once the retention has passed and its deliveries have finished.
   */
  record Expire(Period period, Duration retention) implements Task, ForPeriod {
    /** When the retention of the period's last event ends. */
    public Instant due() {
      return period.until().plus(retention);
    }
  }

  /** Keeps the events of all backlogged deliveries for as long as today's retention needs. */
  record Renew() implements Task {}

  /** Purges every deleted endpoint again, since 0.2.0 left its templates, filters and replies. */
  record Upgrade() implements Task {}

  /** Removes every row of a project. */
  record PurgeProject(ProjectId project) implements Task {}
}
