package postrider.api.svix;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.Channels;
import postrider.core.event.EventHeader;
import postrider.core.event.EventMetadata;
import postrider.core.event.EventType;
import postrider.core.event.Publication;
import postrider.core.project.Project;
import postrider.runtime.json.Fields;

/** Reads the body that creates a message. */
final class MessageBodies {
  private MessageBodies() {}

  static Publication read(
      Fields body, Project project, String key, Duration defaultRetention, Instant now) {
    SvixCall.refuse(body, "deliverAt", "it sends each message at once");
    Optional<String> reference =
        body.optionalText("eventId").map(text -> Text.sized("eventId", text, 256));
    var header =
        new EventHeader(
            reference
                .map(text -> Messages.idOfReference(project, text))
                .orElseGet(() -> Messages.idOfKey(project, key)),
            EventType.of("eventType", body.text("eventType")),
            1,
            now,
            null);
    var metadata =
        new EventMetadata(
            body.channels(Channels.MAX_NAMES),
            reference.orElse(null),
            reference.isPresent() ? key.substring(0, 16) : null,
            retention(body)
                .filter(own -> own.compareTo(defaultRetention) < 0)
                .map(MessageBodies::roundedDown)
                .orElse(null),
            null);
    String data =
        body.object("transformationsParams")
            .flatMap(MessageBodies::raw)
            .orElseGet(
                () ->
                    body.rawStructure(
                        body.has("data") && !body.has("payload") ? "data" : "payload"));
    return Publication.checked(header.with(metadata), false, data, now, now);
  }

  /**
   * Svix's default of 90 days is ignored: some clients always send it, even together with hours.
   */
  private static Optional<Duration> retention(Fields body) {
    return Stream.of(
            body.integer("payloadRetentionHours", 1, Integer.MAX_VALUE).map(Duration::ofHours),
            body.integer("payloadRetentionPeriod", 1, Integer.MAX_VALUE)
                .filter(days -> days != 90)
                .map(Duration::ofDays))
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

  /** Reads the payload that the Svix clients' helpers for raw messages send. */
  private static Optional<String> raw(Fields given) {
    Fields headers = given.object("headers").orElse(Fields.of("{}"));
    for (String name : headers.names()) {
      if (!(name + ":" + headers.text(name))
          .matches("(?i)content-type:application/json(; *charset=utf-8)?")) {
        throw Refusal.field(
            "transformationsParams.headers",
            "is not supported: a message has no headers of its own, and is sent as JSON.");
      }
    }
    Optional<String> raw = given.optionalText("rawPayload");
    if (!raw.map(MessageBodies::isJson).orElse(true)) {
      throw Refusal.field(
          "transformationsParams.rawPayload", "must be JSON, of at most 200 levels.");
    }
    return raw;
  }

  private static boolean isJson(String text) {
    try {
      return Fields.of("{\"\":" + text + "}").names().size() == 1;
    } catch (Refusal e) {
      return false;
    }
  }
}
