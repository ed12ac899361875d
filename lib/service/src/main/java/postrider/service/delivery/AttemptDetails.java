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
  /**
   * All are empty once the endpoint is deleted, although its purge may not have removed them yet.
   */
  public record Details(
      Optional<Endpoint> endpoint, Optional<String> url, Optional<String> reply) {}

  public Function<DeliveryAttempt, Details> of(
      ProjectId project, List<DeliveryAttempt> all, boolean withReplies) {
    var live = new ConcurrentHashMap<EndpointId, StoredEndpoint>();
    var urls = new ConcurrentHashMap<EndpointId, Function<Attempt, Optional<String>>>();
    var byEndpoint = all.stream().collect(Collectors.groupingBy(DeliveryAttempt::endpoint));
    parallel.each(
        List.copyOf(byEndpoint.entrySet()),
        own ->
            endpoints
                .load(project, own.getKey())
                .ifPresent(
                    found -> {
                      List<Attempt> attempts =
                          own.getValue().stream().map(DeliveryAttempt::attempt).toList();
                      live.put(own.getKey(), found);
                      urls.put(own.getKey(), history.urls(project, found.endpoint(), attempts));
                    }));
    var replies =
        bodies.of(
            all.stream().filter(one -> withReplies && live.containsKey(one.endpoint())).toList());
    return one -> {
      Optional<StoredEndpoint> endpoint = Optional.ofNullable(live.get(one.endpoint()));
      return new Details(
          endpoint.map(StoredEndpoint::endpoint),
          Optional.ofNullable(urls.get(one.endpoint())).flatMap(url -> url.apply(one.attempt())),
          endpoint.flatMap(
              found -> replies.apply(one).flatMap(body -> masked(body, one.attempt(), found))));
    };
  }

  /**
   * Formats 1 and 2 stored replies unmasked. Such a reply is left out if the endpoint no longer has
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
