package postrider.api.svix;

import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.event.Channels;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.core.project.Project;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;

/**
 * The body that creates a message.
 *
 * @param data what some clients send in place of {@code payload}
 */
record NewMessage(
    Optional<Json.Raw> deliverAt,
    @Size(max = 256) Optional<String> eventId,
    EventType eventType,
    @Size(max = Channels.MAX_NAMES) Optional<List<String>> channels,
    @Min(1) Optional<Integer> payloadRetentionHours,
    @Min(1) Optional<Integer> payloadRetentionPeriod,
    Optional<RawMessage> transformationsParams,
    PatchField<Json.Raw> payload,
    PatchField<Json.Raw> data) {
  private static final String JSON_HEADER = "(?i)content-type:application/json(; *charset=utf-8)?";

  /** What the Svix clients' helpers for raw messages send. */
  record RawMessage(Optional<Map<String, String>> headers, Optional<String> rawPayload) {
    RawMessage {
      for (var one : headers.orElse(Map.of()).entrySet()) {
        if (!(one.getKey() + ":" + one.getValue()).matches(JSON_HEADER)) {
          throw Refusal.field(
              "transformationsParams.headers",
              "is not supported: a message has no headers of its own, and is sent as JSON.");
        }
      }
      if (!rawPayload.map(NewMessage::isJson).orElse(true)) {
        throw Refusal.field(
            "transformationsParams.rawPayload", "must be JSON, of at most 200 levels.");
      }
    }
  }

  Publication publication(Project project, String key, Duration defaultRetention, Instant now) {
    SvixCall.refuse("deliverAt", deliverAt, "it sends each message at once");
    EventId id =
        eventId.isPresent()
            ? Messages.idOfReference(project, eventId.get())
            : Messages.idOfKey(project, key);
    var header = new EventHeader(id, eventType, 1, now, null);
    Channels checked = Channels.checked(channels);
    String call = eventId.isPresent() ? key.substring(0, 16) : null;
    Optional<Duration> shorter = retention().filter(own -> own.compareTo(defaultRetention) < 0);
    Duration kept = shorter.map(NewMessage::roundedDown).orElse(null);
    var metadata = new EventMetadata(checked, eventId.orElse(null), call, kept, null);
    String text = transformationsParams.flatMap(RawMessage::rawPayload).orElseGet(this::content);
    return Publication.checked(header.with(metadata), false, text, now, now);
  }

  private String content() {
    String field = data.isGiven() && !payload.isGiven() ? "data" : "payload";
    String text = (field.equals("data") ? data : payload).required(field, Optional.empty()).text();
    if (!text.startsWith("{") && !text.startsWith("[")) {
      throw Refusal.field(field, "must be a JSON object or a list.");
    }
    return text;
  }

  /**
   * Svix's default of 90 days is ignored, because some clients always send it, even together with
   * {@code payloadRetentionHours}.
   */
  private Optional<Duration> retention() {
    return Stream.of(
            payloadRetentionHours.map(Duration::ofHours),
            payloadRetentionPeriod.filter(days -> days != 90).map(Duration::ofDays))
        .flatMap(Optional::stream)
        .min(Duration::compareTo);
  }

  /** Each distinct retention costs a job that reads its whole minute, so there are only a few. */
  private static Duration roundedDown(Duration asked) {
    return Stream.concat(
            Stream.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 18, 36).map(Duration::ofHours),
            Stream.of(1, 2, 3, 4, 5, 6, 7, 10, 14, 21, 28, 30, 45, 60, 90, 120, 180, 270)
                .map(Duration::ofDays))
        .filter(one -> one.compareTo(asked) <= 0)
        .max(Duration::compareTo)
        .orElseThrow();
  }

  private static boolean isJson(String text) {
    try {
      return Fields.of("{\"\":" + text + "}").names().size() == 1;
    } catch (Refusal e) {
      return false;
    }
  }
}
