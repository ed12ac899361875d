package postrider.sweeper.job;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import postrider.core.event.Event;
import postrider.core.job.Job;
import postrider.core.job.Progress;
import postrider.core.job.Task;
import postrider.core.project.Project;
import postrider.core.project.ProjectId;
import postrider.fanout.FanOut;
import postrider.runtime.Deadline;
import postrider.store.endpoint.EndpointCache;
import postrider.store.event.EventStore;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;
import postrider.store.project.ProjectStore;

/** Walks the projects, and in each the period's events, and fans them out again. */
@Singleton
final class RepairStep implements Step<Task.Repair> {
  /** What looking into a project takes from the budget, even if it has no events. */
  private static final int COST_OF_LOOKING = 5;

  private static final Duration TIME_FOR_PAGE = Duration.ofSeconds(20);

  /**
   * Where the walk stands. Empty text stands for "none".
   *
   * @param projects the cursor of the projects that come after this one
   * @param below the key of the last event that is done
   */
  private record Place(String projects, String project, String below) {
    static Place parse(String checkpoint) {
      String[] parts = (checkpoint + "  ").split(" ", -1);
      return new Place(parts[0], parts[1], parts[2]);
    }

    String checkpoint() {
      return projects + " " + project + " " + below;
    }
  }

  private final ProjectStore projects;
  private final EventStore events;
  private final EndpointCache endpoints;
  private final FanOut fanOut;
  private final Clock clock;

  RepairStep(
      ProjectStore projects,
      EventStore events,
      EndpointCache endpoints,
      FanOut fanOut,
      Clock clock) {
    this.projects = projects;
    this.events = events;
    this.endpoints = endpoints;
    this.fanOut = fanOut;
    this.clock = clock;
  }

  @Override
  public Class<Task.Repair> kind() {
    return Task.Repair.class;
  }

  @Override
  public Progress run(Job job, Task.Repair task, String checkpoint, Deadline deadline) {
    Place place = Place.parse(checkpoint);
    int processed = 0;
    for (int left = BUDGET; left > 0 && deadline.allows(TIME_FOR_PAGE); left -= COST_OF_LOOKING) {
      if (place.project().isEmpty()) {
        ListPage<Project> next =
            projects.list(new PageRequest(1, place.projects().isEmpty() ? null : place.projects()));
        place =
            new Place(
                requireNonNullElse(next.nextCursor(), ""),
                next.items().stream().map(project -> project.id().value()).findAny().orElse(""),
                "");
      }
      if (!place.project().isEmpty()) {
        var project = new ProjectId(place.project());
        int width = Math.max(1, endpoints.current(List.of(project)).apply(project).size());
        int limit = Math.max(1, left / width);
        List<Event> page =
            events.acceptedIn(project, task.period(), place.below(), limit, clock.instant());
        // An event that was accepted under a shorter retention has expired sooner, and so have its
        // deliveries.
        List<Event> served =
            page.stream().filter(event -> event.isServedAt(clock.instant())).toList();
        int finished = fanOut.run(served, true, deadline);
        processed += finished;
        left -= finished * width;
        if (finished < served.size()) {
          String below = finished == 0 ? place.below() : served.get(finished - 1).key().value();
          return Progress.to(
              new Place(place.projects(), place.project(), below).checkpoint(), processed);
        }
        place =
            page.size() == limit
                ? new Place(place.projects(), place.project(), page.get(limit - 1).key().value())
                : new Place(place.projects(), "", "");
      }
      if (place.project().isEmpty() && place.projects().isEmpty()) {
        return Progress.to(null, processed);
      }
    }
    return Progress.to(place.checkpoint(), processed);
  }
}
