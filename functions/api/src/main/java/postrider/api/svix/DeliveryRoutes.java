package postrider.api.svix;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryStatus;
import postrider.core.endpoint.Endpoint;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.runtime.Parallel;
import postrider.service.delivery.Deliveries;
import postrider.service.resending.Resending;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.StoredDelivery;
import postrider.store.endpoint.EndpointStore;
import postrider.store.list.ListPage;

/** Deliveries, which Svix shows as an endpoint's messages and as a message's endpoints. */
@Controller(Call.SVIX + "/app/{appId}")
@Hidden
record DeliveryRoutes(
    SvixEndpoints svixEndpoints,
    Messages messages,
    Deliveries deliveries,
    DeliveryLists lists,
    EndpointStore endpoints,
    Resending resending,
    Parallel parallel,
    Clock clock) {

  /** The statuses that have an index of their own. */
  private static final Map<SvixStatus, DeliveryStatus> INDEXED =
      Map.of(SvixStatus.PENDING, DeliveryStatus.PENDING, SvixStatus.FAIL, DeliveryStatus.FAILED);

  @Get("/endpoint/{endpointId}/msg")
  String messagesOf(Access.Reader access, String endpointId, SvixCall call) {
    EndpointId endpoint = svixEndpoints.get(access, endpointId).id();
    MessageFilter filter = MessageFilter.of(call);
    Optional<SvixStatus> asked = SvixStatus.asked(call);
    SvixPaging paging = SvixPaging.timed(call);
    Optional<DeliveryStatus> indexed = asked.map(INDEXED::get);
    ListPage<StoredDelivery> page =
        lists.listMatching(
            access.projectId(),
            DeliveryFilter.of(endpoint, indexed, filter.since(), filter.before()),
            delivery ->
                filter.takes(delivery.eventType())
                    && asked.map(SvixStatus.of(delivery)::equals).orElse(true),
            paging.request(),
            clock.instant());
    List<EventId> ids = page.items().stream().map(one -> one.delivery().eventId()).toList();
    var contents = messages.reader(access.projectId(), ids);
    Function<Delivery, Optional<Json>> view =
        one ->
            contents
                .apply(one.eventId())
                .filter(found -> filter.takes(found.event(), one))
                .map(found -> SvixStatus.added(Messages.view(found, filter.withContent()), one));
    return paging.reply(
        page, one -> one.delivery().id().digits(), one -> view.apply(one.delivery()));
  }

  @Get("/msg/{msgId}/endpoint")
  String endpointsOf(Access.Reader access, String msgId, SvixCall call) {
    EventId event = messages.get(access.project(), msgId).event().header().id();
    SvixPaging paging = SvixPaging.of(call, false, false);
    Function<Delivery, String> position = delivery -> delivery.id().endpoint().digits();
    ListPage<Delivery> page =
        paging.pageOf(
            List.copyOf(Deliveries.latest(deliveries.of(access.projectId(), event)).values()),
            position);
    Function<Delivery, Optional<Json>> view =
        one ->
            endpoints
                .find(access.projectId(), one.id().endpoint())
                .map(endpoint -> SvixStatus.added(SvixEndpoints.view(endpoint), one));
    List<Optional<Json>> views = parallel.map(page.items(), view);
    return paging.reply(page, position, one -> views.get(page.items().indexOf(one)));
  }

  @Post("/msg/{msgId}/endpoint/{endpointId}/resend")
  @Status(HttpStatus.ACCEPTED)
  String resend(Access.Manager access, String msgId, String endpointId) {
    EventId event = messages.get(access.project(), msgId).event().header().id();
    Endpoint endpoint = svixEndpoints.get(access, endpointId);
    if (endpoint.options().muted()) {
      throw Refusal.conflict("endpoint_disabled", "The endpoint is disabled. Enable it first.");
    }
    var done = resending.resend(access.projectId(), endpoint.id(), event);
    if (done.isPresent()) {
      String what = done.get().created() ? "delivery.send" : "delivery.retry";
      access.auditLog().changed(what, done.get().delivery());
    }
    return "{}";
  }
}
