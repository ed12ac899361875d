package postrider.api.event;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.event.PublishController.AcceptedEvent;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.event.CatalogEntry;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.endpoint.Endpoints;
import postrider.store.event.CatalogStore;

@Controller("/projects/{projectId}")
@Routes
@Tag(name = "Events")
record TestEventController(
    Endpoints endpoints, CatalogStore catalog, Idempotency idempotency, Views views) {
  /**
   * The body may be left out.
   *
   * @param type send the catalog's example of this type
   */
  record NewTest(@Schema(pattern = EventType.PATTERN) @Nullable String type) {}

  /**
   * Sends a test to this endpoint alone, by the normal path. With no type, it is a
   * webhook_endpoint.test event.
   */
  @Post("/webhook-endpoints/{endpointId}/test")
  @Status(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = AcceptedEvent.class)))
  String testEndpoint(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) Optional<String> key,
      @Body @Schema(implementation = NewTest.class) Optional<Fields> body) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    Optional<EventType> type =
        body.flatMap(fields -> fields.only("type").optionalText("type")).map(EventType::new);
    return idempotency.<EventHeader>once(
        key.map(
            text ->
                IdempotencyKey.call(
                    text, access, "test", id + type.map(name -> " " + name).orElse(""))),
        test -> views.json(AcceptedEvent.of(test)),
        commit ->
            access
                .auditLog()
                .of(
                    "endpoint.test",
                    endpoints.test(access.projectId(), id, type.map(this::entry), commit),
                    test -> id));
  }

  private CatalogEntry entry(EventType type) {
    return catalog
        .find(type)
        .orElseThrow(
            () ->
                Refusal.invalid(
                    "unknown_event_type",
                    "The 'type' "
                        + type
                        + " is not in the catalog, which GET /event-types lists."));
  }
}
