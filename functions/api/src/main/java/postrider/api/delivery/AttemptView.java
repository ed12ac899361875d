package postrider.api.delivery;

import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Outcome;
import postrider.service.delivery.AttemptDetails;

/**
 * One try at a delivery.
 *
 * @param url where it went; null if its endpoint has been deleted, or version 0.1.0 recorded it
 * @param errorDetail what to fix, in plain words
 * @param responseBody the first 4 KiB of the reply, if the endpoint captures it
 */
@Serdeable.Serializable
@Schema(name = "Attempt")
record AttemptView(
    int number,
    @Nullable String url,
    Instant startedAt,
    long durationMs,
    @Nullable Integer statusCode,
    @Nullable ErrorCode errorCode,
    @Nullable String errorDetail,
    @Nullable String responseBody) {
  static AttemptView of(Attempt attempt, AttemptDetails.Details details) {
    Outcome outcome = attempt.outcome();
    return new AttemptView(
        attempt.number(),
        details.url().orElse(null),
        attempt.startedAt(),
        attempt.duration().toMillis(),
        outcome.statusCode(),
        outcome.error(),
        outcome.detail(),
        details.reply().orElse(null));
  }
}
