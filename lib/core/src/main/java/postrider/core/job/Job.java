package postrider.core.job;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import postrider.core.Bytes;
import postrider.core.Period;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.Reminder;
import postrider.core.event.Event;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;

/**
 * Bulk work that is done in small steps. A step can be done twice, so a crash costs only time.
 *
 * @param project null for a job of the whole deployment
 * @param checkpoint empty at the start, and null once done
 * @param dueAt when the next step is due, or when the last one ended
 */
public record Job(
    @Nullable ProjectId project,
    String id,
    Task task,
    Instant createdAt,
    JobCounts counts,
    @Nullable String checkpoint,
    Instant dueAt,
    boolean cancelled) {

  /** The id of every deferred fan-out job starts with this. */
  public static final String DEFERRED_FAN_OUT = "spread_";

  private static final Pattern ID = Pattern.compile("job_[0-9a-f]{16}");

  /** The first step waits a moment, so that the indexes can usually catch up. */
  public static Job start(
      @Nullable ProjectId project, Task task, Instant now, RandomGenerator random) {
    return of(project, "job_" + Bytes.randomHex(random, 16), task, now)
        .due(now.plus(Progress.PACE));
  }

  /** The API does not show this job. */
  public static Job purgeEndpoint(ProjectId project, EndpointId endpoint, Instant now) {
    return of(project, "retire_" + endpoint.digits(), new Task.PurgeEndpoint(endpoint), now);
  }

  /** The API does not show this job. */
  public static Job purgeEvent(Event event, Instant now) {
    return of(
        event.project(), "scrub_" + event.key().value(), new Task.PurgeEvent(event.key()), now);
  }

  /** The events of one minute with the same retention share this job. The API does not show it. */
  public static Job expire(ProjectId project, Duration retention, Instant now) {
    Instant minute = now.truncatedTo(ChronoUnit.MINUTES);
    var task = new Task.Expire(new Period(minute, minute.plusSeconds(60)), retention);
    // The id includes the project, because the sweeper's list distinguishes jobs that are due
    // together by their ids.
    String digits = Bytes.hash(project + " " + minute + " " + retention).substring(0, 32);
    return of(project, "expire_" + digits, task, now).due(now.plus(retention).plusSeconds(60));
  }

  private static Job of(@Nullable ProjectId project, String id, Task task, Instant now) {
    return new Job(project, id, task, now, JobCounts.NONE, "", now, false);
  }

  /** An endpoint has one such job, which is restarted when needed. The API does not show it. */
  public static Job backlogRelease(ProjectId project, EndpointId endpoint, Instant now) {
    return of(project, "drain_" + endpoint.digits(), new Task.BacklogRelease(endpoint), now);
  }

  /**
   * A project has one such job, for the events missed during its quarantine. The API does not show
   * it.
   */
  public static Job repairOf(ProjectId project, Period period, Instant now) {
    return of(project, "setAside", new Task.Repair(period), now).due(now.plus(Progress.PACE));
  }

  /** A batch that the stream repeats starts the same job again. The API does not show it. */
  public static Job deferredFanOut(ProjectId project, List<Event> events, Instant now) {
    var task =
        new Task.DeferredFanOut(
            events.stream()
                .map(event -> new Task.DeferredFanOut.Entry(event.header().id(), event.key()))
                .toList());
    String keys = events.stream().map(event -> event.key().value()).collect(Collectors.joining());
    return of(project, DEFERRED_FAN_OUT + Bytes.hash(keys).substring(0, 32), task, now);
  }

  public Job due(Instant time) {
    return new Job(project, id, task, createdAt, counts, checkpoint, time, cancelled);
  }

  /** A due step may be running. The job then ends after that step, so that its work is counted. */
  public Job cancelledAt(Instant now) {
    if (task instanceof Task.PurgeResource) {
      throw Refusal.conflict("not_cancellable", "An erasure cannot be cancelled.");
    }
    return dueAt.isAfter(now)
        ? new Job(project, id, task, createdAt, counts, null, now, true)
        : new Job(project, id, task, createdAt, counts, checkpoint, dueAt, true);
  }

  /**
   * Whether the job is deleted when it is done. A project purge names the project, of which nothing
   * may remain, and nobody reads the other kinds.
   */
  public boolean isDeletedWhenDone() {
    return task instanceof Task.PurgeProject
        || task instanceof Task.DeferredFanOut
        || task instanceof Task.Expire
        || task instanceof Task.PurgeEndpoint
        || task instanceof Task.PurgeEvent;
  }

  public String digits() {
    return id.substring(id.indexOf('_') + 1);
  }

  public static boolean isId(String text) {
    return ID.matcher(text).matches();
  }

  /** When the sweeper sends the job a message. A step that is far off has no message until then. */
  public Reminder reminder(Instant now, DeliveryPolicy policy) {
    return Reminder.forWait(now, Times.later(now, dueAt), policy);
  }

  public boolean isDone() {
    return checkpoint == null;
  }

  /** The due time always moves on, which makes every earlier message stale. */
  public Job after(Progress step, Instant now) {
    String nextCheckpoint = cancelled ? null : step.checkpoint();
    Instant next =
        Times.later(dueAt.plusMillis(1), nextCheckpoint == null ? now : now.plus(step.pause()));
    Task kept =
        nextCheckpoint == null && task instanceof Task.PurgeResource
            ? new Task.PurgeResource("")
            : task;
    return new Job(
        project, id, kept, createdAt, counts.plus(step.counts()), nextCheckpoint, next, cancelled);
  }
}
