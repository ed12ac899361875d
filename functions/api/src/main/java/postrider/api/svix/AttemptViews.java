package postrider.api.svix;

import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.id.DeliveryId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.service.delivery.AttemptDetails;
import postrider.store.event.StoredEvent;

/** Attempts as Svix names and shows them. */
@Singleton
record AttemptViews(Messages messages, AttemptDetails attempts) {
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
        .map(valid -> valid.substring(0, DELIVERY_DIGITS).replaceFirst("0{16}$", ""))
        .map(DeliveryId::fromDigits);
  }

  /** Loads what these attempts' views need. A view is empty if its message fails the filter. */
  Function<DeliveryAttempt, Optional<Json>> of(
      ProjectId project, List<DeliveryAttempt> all, MessageFilter filter, boolean withMessage) {
    var contents =
        messages.reader(project, all.stream().map(one -> one.delivery().eventId()).toList());
    var details = attempts.of(project, all, filter.withContent());
    Function<StoredEvent, @Nullable Json> msg =
        found -> withMessage ? Messages.view(found, filter.withContent()) : null;
    return one ->
        contents
            .apply(one.delivery().eventId())
            .filter(found -> filter.takes(found.event(), one.delivery()))
            .map(
                found ->
                    view(one, details.apply(one), found).putUnlessNull("msg", msg.apply(found)));
  }

  private static Json view(
      DeliveryAttempt one, AttemptDetails.Details details, StoredEvent message) {
    Attempt attempt = one.attempt();
    // If there was no HTTP status, Svix puts the error in the place of the reply.
    String error = statusCode(attempt) == 0 ? Objects.toString(attempt.outcome().detail(), "") : "";
    return SvixStatus.of(attempt)
        .added(Json.object())
        .put("id", PREFIX + position(one))
        .put("msgId", one.delivery().eventId())
        .put(
            "endpointId",
            details.endpoint().map(SvixEndpoints::idOf).orElse(one.endpoint().toString()))
        .put("url", details.url().orElse(""))
        .put("timestamp", attempt.startedAt())
        .put("triggerType", one.delivery().id().job().isEmpty() ? 0 : 1)
        .put("responseStatusCode", statusCode(attempt))
        .put("responseDurationMs", attempt.duration().toMillis())
        .put(
            "response",
            details.reply().filter(any -> !message.event().header().erased()).orElse(error));
  }

  static int statusCode(Attempt attempt) {
    return requireNonNullElse(attempt.outcome().statusCode(), 0);
  }
}
