package postrider.fanout;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Period;
import postrider.core.delivery.Route;
import postrider.core.delivery.Source;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;
import postrider.runtime.Deadline;
import postrider.runtime.Parallel;
import postrider.service.job.Jobs;
import postrider.service.routing.FanOut;
import postrider.service.routing.Quarantine;
import postrider.service.routing.Router;
import postrider.store.UnreadableRow;
import postrider.store.endpoint.EndpointCache;

/** Queues a batch's first attempts, or leaves them to a job if they would delay other projects. */
@Singleton
record FanOutDispatcher(
    EndpointCache endpoints,
    FanOut fanOut,
    BurstLimiter burstLimiter,
    Jobs jobs,
    Quarantine quarantine,
    Parallel parallel) {
  private static final Logger LOG = LoggerFactory.getLogger(FanOutDispatcher.class);

  private static final Duration TIME_TO_QUEUE = Duration.ofSeconds(20);

  /** Returns how many events at the start of the list are finished. It is safe to repeat. */
  int run(List<RoutableEvent> routables, Deadline deadline) {
    List<ProjectId> projects = routables.stream().map(one -> one.event().project()).toList();
    var router = Router.after(endpoints.read(projects), "");
    var immediate = new ArrayList<Route>();
    var deferred = new ArrayList<Route>();
    var unreadable = new HashSet<ProjectId>();
    int routed = 0;
    for (; routed < routables.size() && deadline.allows(TIME_TO_QUEUE); routed++) {
      ProjectId project = projects.get(routed);
      try {
        if (!unreadable.contains(project)) {
          Route route = router.apply(routables.get(routed));
          boolean atOnce = route.stoppedAt() == null && burstLimiter.admits(route);
          (atOnce ? immediate : deferred).add(route);
        }
      } catch (UnreadableRow e) {
        unreadable.add(project);
        quarantine.add(project, periodOf(project, routables), e);
      } catch (RuntimeException e) {
        LOG.atError()
            .setCause(e)
            .addKeyValue("project", project)
            .log("Could not find an event's endpoints");
        break;
      }
    }
    Set<EventKey> unsent = fanOut.queue(immediate, Source.FRESH);
    parallel.each(
        Parallel.groups(deferred, route -> route.event().project()), jobs::deferredFanOut);
    return (int)
        routables.stream()
            .limit(routed)
            .takeWhile(one -> !unsent.contains(one.event().key()))
            .count();
  }

  private static Period periodOf(ProjectId project, List<RoutableEvent> routables) {
    return routables.stream()
        .map(RoutableEvent::event)
        .filter(event -> event.project().equals(project))
        .map(event -> Period.at(event.key().acceptedAt()))
        .reduce(Period::joined)
        .orElseThrow();
  }
}
