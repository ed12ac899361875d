package postrider.service.delivery;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.endpoint.Endpoint;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.reply.Capture;
import postrider.runtime.Parallel;
import postrider.store.delivery.ResponseBodies;
import postrider.store.endpoint.EndpointHistory;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;

/** Reads what is kept of attempts outside their delivery's row: the URL, and the captured reply. */
@Singleton
public record AttemptDetails(
    ResponseBodies bodies, EndpointStore endpoints, EndpointHistory history, Parallel parallel) {
  /** All are empty once the endpoint is deleted, even if its purge has yet to remove them. */
  public record Details(
      Optional<Endpoint> endpoint, Optional<String> url, Optional<String> reply) {}

  private record Live(StoredEndpoint stored, Function<Attempt, Optional<String>> urls) {}

  public Function<DeliveryAttempt, Details> of(
      ProjectId project, List<DeliveryAttempt> all, boolean withReplies) {
    var byEndpoint = all.stream().collect(Collectors.groupingBy(DeliveryAttempt::endpoint));
    var live = new ConcurrentHashMap<EndpointId, Live>();
    parallel.each(
        List.copyOf(byEndpoint.values()),
        own -> load(project, own).ifPresent(found -> live.put(own.get(0).endpoint(), found)));
    var replies =
        bodies.of(
            all.stream().filter(one -> withReplies && live.containsKey(one.endpoint())).toList());
    return one -> {
      Live found = live.get(one.endpoint());
      return found == null
          ? new Details(Optional.empty(), Optional.empty(), Optional.empty())
          : new Details(
              Optional.of(found.stored().endpoint()),
              found.urls().apply(one.attempt()),
              replies.apply(one).flatMap(body -> masked(body, one.attempt(), found.stored())));
    };
  }

  private Optional<Live> load(ProjectId project, List<DeliveryAttempt> ofEndpoint) {
    List<Attempt> attempts = ofEndpoint.stream().map(DeliveryAttempt::attempt).toList();
    return endpoints
        .load(project, ofEndpoint.get(0).endpoint())
        .map(one -> new Live(one, history.urls(project, one.endpoint(), attempts)));
  }

  /**
   * Up to 0.2.0, replies were stored unmasked. Such a reply is left out if the endpoint has lost
   * the credentials that it may quote.
   */
  private static Optional<String> masked(
      ResponseBodies.Body body, Attempt attempt, StoredEndpoint endpoint) {
    if (body.masked()) {
      return Optional.of(body.text());
    }
    return Optional.of(body.text())
        .filter(any -> attempt.startedAt().isAfter(endpoint.credentialsSince()))
        .map(text -> Capture.masked(text, endpoint.withSecrets()));
  }
}
