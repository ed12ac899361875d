package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Problem;
import postrider.api.idempotency.IdempotencyKey;
import postrider.catalog.CatalogCheck;
import postrider.core.Refusal;
import postrider.core.event.EventHeader;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.runtime.json.Fields;
import postrider.service.publishing.BatchPublishing;
import postrider.service.publishing.PublishBody;
import postrider.service.publishing.Publishing;

@Controller("/projects/{projectId}")
@Tag(name = "Events")
record PublishController(
    Publishing publishing,
    BatchPublishing batches,
    CatalogCheck catalog,
    Clock clock,
    RandomGenerator random) {
  private static final int MAX_IN_BATCH = 100;

  @Serdeable.Serializable
  record AcceptedEvent(String id, String type, long version, Instant occurredAt) {
    static AcceptedEvent of(EventHeader event) {
      return new AcceptedEvent(
          event.id().value(), event.type().value(), event.version(), event.occurredAt());
    }
  }

  /** One event's result, as a single publish would give it: 202 with the id, or the error. */
  @Serdeable.Serializable
  record BatchResult(int status, @Nullable String id, @Nullable Problem error) {
    static BatchResult of(Throwable failure) {
      Problem problem = Problem.of(failure);
      return new BatchResult(problem.status(), null, problem);
    }
  }

  /** Up to 100 events. */
  record NewEvents(List<PublishBody> events) {}

  @Serdeable.Serializable
  record BatchResults(List<BatchResult> results) {}

  /** Publishes an event. The reply comes once it is durable. */
  @Post("/events")
  @Status(HttpStatus.ACCEPTED)
  AcceptedEvent publishEvent(
      Access.Publisher access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body PublishBody body) {
    Instant now = clock.instant();
    return AcceptedEvent.of(
        publishing.publish(access.project(), read(body, key, "", now), catalog, now));
  }

  /**
   * Publishes up to 100 events, each as if by itself. With an Idempotency-Key, the default id is
   * key:index, or is derived from that if it is not a valid id.
   */
  @Post("/events/batch")
  BatchResults publishEvents(
      Access.Publisher access,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body @Schema(implementation = NewEvents.class) Fields body) {
    Instant now = clock.instant();

    // Each event is bound by itself, so that a bad one does not refuse the others.
    List<Supplier<Fields>> items = body.only("events").objects("events", MAX_IN_BATCH);
    var results = new BatchResult[items.size()];
    var valid = new TreeMap<Integer, Publication>();
    for (int i = 0; i < items.size(); i++) {
      try {
        valid.put(i, read(items.get(i).get().as(PublishBody.class), key, ":" + i, now));
      } catch (Refusal refusal) {
        results[i] = BatchResult.of(refusal);
      }
    }
    batches.publishAll(
        access.project(),
        valid,
        catalog,
        now,
        (i, event) -> results[i] = new BatchResult(202, event.id().value(), null),
        (i, failure) -> results[i] = BatchResult.of(failure));
    return new BatchResults(List.of(results));
  }

  /** The key plays no part for an event that has an id, and is then not checked either. */
  private Publication read(PublishBody body, Optional<String> key, String suffix, Instant now) {
    Supplier<EventId> defaultId =
        () ->
            key.isPresent()
                ? EventId.forKey(IdempotencyKey.checked(key.get()) + suffix)
                : EventId.random(random);
    return body.publication(defaultId, now, now);
  }
}
