package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.event.PublishController.AcceptedEvent;
import postrider.api.http.JsonOf;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.service.endpoint.Endpoints;
import postrider.store.event.CatalogStore;

@Controller("/projects/{projectId}")
@Tag(name = "Events")
record TestEventController(Endpoints endpoints, CatalogStore catalog, Creations creations) {
  /**
   * The body may be left out.
   *
   * @param type send the catalog's example of this type
   */
  record NewTest(@Schema(type = "string", pattern = EventType.PATTERN) Optional<EventType> type) {}

  /** Sends this endpoint alone a test event, by default of the type webhook_endpoint.test. */
  @Post("/webhook-endpoints/{endpointId}/test")
  @Status(HttpStatus.ACCEPTED)
  JsonOf<AcceptedEvent> testEndpoint(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) Optional<String> key,
      @Body Optional<NewTest> body) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    Optional<EventType> type = body.flatMap(NewTest::type);
    return creations.once(
        IdempotencyKey.of(access, key, "test", id + type.map(name -> " " + name).orElse("")),
        commit -> endpoints.test(access.projectId(), id, type.map(this::entry), commit),
        "endpoint.test",
        test -> id,
        AcceptedEvent::of);
  }

  private CatalogEntry entry(EventType type) {
    String missing = "The 'type' " + type + " is not in the catalog, which GET /event-types lists.";
    return catalog.find(type).orElseThrow(() -> Refusal.invalid("unknown_event_type", missing));
  }
}
