package postrider.api.event;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.core.Text;
import postrider.core.endpoint.Endpoint;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;
import postrider.service.endpoint.Endpoints;
import postrider.service.resending.RoutingReasons;
import postrider.store.endpoint.EndpointStore;
import postrider.store.list.ListPage;

@Controller("/projects/{projectId}/events/{eventId}/routing")
@Tag(name = "Events")
record RoutingController(RoutingReasons reasons, Endpoints endpoints, EndpointStore store) {
  /**
   * How an event was routed for one endpoint.
   *
   * @param reason why the endpoint, as it was then, did not get the event; null if the event is for
   *     this endpoint
   * @param canSend whether the send route would accept the event for the endpoint as it is now
   * @param latestDeliveryId the value to give the send route as 'after'; null while no delivery is
   *     stored
   */
  @Serdeable.Serializable
  record Routing(
      String endpointId,
      @Nullable String reason,
      boolean canSend,
      @Nullable String latestDeliveryId) {
    static Routing of(Endpoint endpoint, RoutingReasons.Reason reason) {
      return new Routing(
          endpoint.id().toString(),
          reason.exclusion().map(Text::code).orElse(null),
          reason.canSend(),
          reason.latest().map(Object::toString).orElse(null));
    }
  }

  /** Lists the endpoints, each with the reason why it did not get the event. */
  @Get
  Page<Routing> listRouting(
      Access.Reader access,
      String eventId,
      @QueryValue @Size(min = 1, max = 256) Optional<String> endpointId,
      @RequestBean Paging paging) {
    ProjectId project = access.projectId();
    EventId id = EventId.inPath(eventId);
    ListPage<Endpoint> page =
        endpointId
            .map(text -> only(project, text))
            .orElseGet(() -> store.list(project, paging.request()));
    var reasonOf = reasons.of(project, id, page.items());
    return Page.of(page, endpoint -> Routing.of(endpoint, reasonOf.apply(endpoint)));
  }

  private ListPage<Endpoint> only(ProjectId project, String name) {
    Optional<Endpoint> found =
        endpoints.named(project, name).flatMap(id -> store.find(project, id));
    return new ListPage<>(found.stream().toList(), null);
  }
}
