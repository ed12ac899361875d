package postrider.api.svix;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.endpoint.Endpoint;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.runtime.Parallel;
import postrider.service.delivery.CapturedReplies;
import postrider.store.endpoint.EndpointHistory;
import postrider.store.endpoint.EndpointStore;

/** Attempts as Svix names and shows them. */
@Singleton
record AttemptViews(
    Messages messages,
    EndpointStore endpoints,
    EndpointHistory history,
    CapturedReplies responses,
    Parallel parallel) {
  static final String PREFIX = "atmpt_";
  private static final int DELIVERY_DIGITS = 65;
  private static final Pattern POSITION = Pattern.compile("[0-9a-f]{73}");

  /** Sorts by delivery, and then by number. With the prefix, it is the attempt's id. */
  static String position(DeliveryAttempt one) {
    return position(one.delivery().id().digits(), one.attempt().number());
  }

  static String position(String delivery, int number) {
    return delivery
        + "0".repeat(DELIVERY_DIGITS - delivery.length())
        + HexFormat.of().toHexDigits(number);
  }

  static Optional<DeliveryId> deliveryAt(String position) {
    return Optional.of(position)
        .filter(POSITION.asMatchPredicate())
        .map(
            valid ->
                DeliveryId.fromDigits(
                    valid.substring(0, DELIVERY_DIGITS).replaceFirst("0{16}$", "")));
  }

  /**
   * Loads what the views of these attempts need. A view is empty if the attempt's message does not
   * pass the filter.
   */
  Function<DeliveryAttempt, Optional<Json>> of(
      ProjectId project, List<DeliveryAttempt> all, MessageFilter filter, boolean withMessage) {
    var contents =
        messages.reader(project, all.stream().map(one -> one.delivery().eventId()).toList());
    var live = new ConcurrentHashMap<EndpointId, Endpoint>();
    var fieldsByEndpoint = new ConcurrentHashMap<EndpointId, Function<Attempt, Json>>();
    Map<EndpointId, List<Attempt>> byEndpoint =
        all.stream()
            .collect(
                Collectors.groupingBy(
                    one -> one.delivery().id().endpoint(),
                    Collectors.mapping(DeliveryAttempt::attempt, Collectors.toList())));
    parallel.each(
        List.copyOf(byEndpoint.entrySet()),
        own -> {
          Optional<Endpoint> endpoint = endpoints.find(project, own.getKey());
          endpoint.ifPresent(found -> live.put(own.getKey(), found));
          fieldsByEndpoint.put(
              own.getKey(), endpointFields(project, own.getKey(), endpoint, own.getValue()));
        });
    var replies =
        responses.of(
            all.stream()
                .filter(
                    one -> filter.withContent() && live.containsKey(one.delivery().id().endpoint()))
                .toList());
    return one -> {
      Attempt attempt = one.attempt();
      DeliveryId delivery = one.delivery().id();
      return contents
          .apply(one.delivery().eventId())
          .filter(
              found ->
                  found.event().key().equals(delivery.event())
                      && filter.takes(found.event().header()))
          .map(
              message ->
                  SvixStatus.of(attempt)
                      .added(
                          requireNonNull(fieldsByEndpoint.get(delivery.endpoint())).apply(attempt))
                      .put("id", PREFIX + position(one))
                      .put("msgId", one.delivery().eventId())
                      .put("timestamp", attempt.startedAt())
                      .put("triggerType", delivery.job().isEmpty() ? 0 : 1)
                      .put("responseStatusCode", statusCode(attempt))
                      .put("responseDurationMs", attempt.duration().toMillis())
                      .put(
                          "response",
                          response(
                              attempt,
                              replies.apply(one).filter(any -> !message.event().header().erased())))
                      .putUnlessNull(
                          "msg",
                          withMessage ? Messages.view(message, filter.withContent()) : null));
    };
  }

  static int statusCode(Attempt attempt) {
    return requireNonNullElse(attempt.outcome().statusCode(), 0);
  }

  /** If there was no HTTP status, Svix puts the error in this field. */
  private static String response(Attempt attempt, Optional<String> reply) {
    return reply.orElse(
        statusCode(attempt) == 0 ? Objects.toString(attempt.outcome().detail(), "") : "");
  }

  private Function<Attempt, Json> endpointFields(
      ProjectId project, EndpointId id, Optional<Endpoint> endpoint, List<Attempt> attempts) {
    var urls =
        endpoint
            .map(found -> history.urls(project, found, attempts))
            .orElse(attempt -> Optional.empty());
    return attempt ->
        Json.object()
            .put("endpointId", endpoint.map(SvixEndpoints::idOf).orElse(id.toString()))
            .put("url", urls.apply(attempt).orElse(""));
  }
}
