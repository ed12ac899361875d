package postrider.service.routing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import postrider.core.delivery.Route;
import postrider.core.delivery.ServiceEventRecipients;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Exclusion;
import postrider.core.event.Event;
import postrider.core.event.RoutableEvent;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.UnreadableRow;
import postrider.store.endpoint.EndpointCache;

/**
 * Finds the endpoints that get an event. Customers write the content filters, so each project has a
 * budget for them. When that is used up, its routes stop early and a job finishes them.
 */
public final class Router implements Function<RoutableEvent, Route> {

  private final EndpointCache.Reading reading;
  private final Predicate<DeliveryId> asked;
  private final boolean forReader;
  private final Map<ProjectId, Long> spent = new HashMap<>();

  /** The router decides only the deliveries that {@code asked} accepts. */
  private Router(EndpointCache.Reading reading, Predicate<DeliveryId> asked, boolean forReader) {
    this.reading = reading;
    this.asked = asked;
    this.forReader = forReader;
  }

  /**
   * Returns a router for a call that only reads. Nothing resumes its work, so it may stop in the
   * middle of a filter.
   */
  public static Router forReader(EndpointCache.Reading reading, Predicate<DeliveryId> asked) {
    return new Router(reading, asked, true);
  }

  /** Resumes after the delivery with these digits. An empty string starts at the beginning. */
  public static Router after(EndpointCache.Reading reading, String digits) {
    return new Router(
        reading,
        id -> !digits.startsWith(id.event().value()) || id.digits().compareTo(digits) > 0,
        false);
  }

  /** Throws {@link UnreadableRow} for a damaged project. */
  @Override
  public Route apply(RoutableEvent routable) {
    return route(routable, new ContentEvaluator(routable.envelope()), (endpoint, reason) -> {});
  }

  /** How many steps the project's content filters have taken so far. */
  public long spent(ProjectId project) {
    return spent.getOrDefault(project, 0L);
  }

  /** Returns why each endpoint that was asked about does not get the event. */
  public Map<EndpointId, Exclusion> leftOut(RoutableEvent routable, ContentEvaluator evaluator) {
    var leftOut = new HashMap<EndpointId, Exclusion>();
    var unused = route(routable, evaluator, leftOut::put);
    return leftOut;
  }

  private Route route(
      RoutableEvent routable,
      ContentEvaluator evaluator,
      BiConsumer<EndpointId, Exclusion> leftOut) {
    return reading.routing(routable.event().project(), () -> choose(routable, evaluator, leftOut));
  }

  private Route choose(
      RoutableEvent routable,
      ContentEvaluator evaluator,
      BiConsumer<EndpointId, Exclusion> leftOut) {
    Event event = routable.event();
    // Who gets a service event depends on the other endpoints, and a job's checkpoint is a position
    // among all of them.
    boolean needsAll = !forReader || event.header().type().isAlert();
    List<Endpoint> all =
        reading.of(routable, id -> needsAll || asked.test(new DeliveryId(event.key(), id)));
    Predicate<Endpoint> withinLimit = ServiceEventRecipients.of(routable, all);
    var chosen = new ArrayList<EndpointId>();
    String last = "";
    String stoppedAt = null;
    for (Endpoint endpoint : all) {
      var id = new DeliveryId(event.key(), endpoint.id());
      if (asked.test(id)) {
        Optional<Exclusion> exclusion = endpoint.exclusion(routable);
        if (exclusion.isEmpty()) {
          exclusion =
              withinLimit.test(endpoint)
                  ? byFilter(endpoint, event, evaluator)
                  : Optional.of(Exclusion.TOO_MANY_SUBSCRIBERS);
        }

        // No job finishes a reader's route later. So for a reader, a costly filter leaves out only
        // its own endpoint, and routing continues.
        if (!forReader && exclusion.equals(Optional.of(Exclusion.FILTER_TOO_COSTLY))) {
          stoppedAt = last;
          break;
        }
        exclusion.ifPresentOrElse(
            reason -> leftOut.accept(endpoint.id(), reason), () -> chosen.add(endpoint.id()));
      }
      last = id.digits();
    }
    spent.merge(event.project(), evaluator.steps(), Long::sum);
    return new Route(event, reading.digestOf(event.project()), chosen, stoppedAt);
  }

  private Optional<Exclusion> byFilter(Endpoint endpoint, Event event, ContentEvaluator evaluator) {
    // The publish has run this filter or left it to the sender, so its ordering position decides.
    if (endpoint.isOrdered() && event.header().metadata().orderingPosition() != null) {
      return Optional.empty();
    }
    Optional<String> filter = endpoint.filterFor(event.header());
    if (forReader) {
      return evaluator.exclusionInCall(filter);
    }
    if (filter.isPresent()
        && spent(event.project()) + evaluator.steps() >= ContentEvaluator.MAX_STEPS) {
      return Optional.of(Exclusion.FILTER_TOO_COSTLY);
    }
    return evaluator.passes(filter) ? Optional.empty() : Optional.of(Exclusion.FILTER);
  }
}
