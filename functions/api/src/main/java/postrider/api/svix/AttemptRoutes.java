package postrider.api.svix;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.DeliveryAttempt;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.service.delivery.Deliveries;
import postrider.store.delivery.DeliveryFilter;
import postrider.store.delivery.DeliveryLists;
import postrider.store.delivery.DeliveryStore;
import postrider.store.delivery.ResponseBodies;
import postrider.store.delivery.StoredDelivery;
import postrider.store.list.ListPage;
import postrider.store.list.PageRequest;

@Controller(Call.SVIX + "/app/{appId}")
@Hidden
record AttemptRoutes(
    SvixEndpoints svixEndpoints,
    Messages messages,
    AttemptViews views,
    Deliveries deliveries,
    DeliveryStore store,
    DeliveryLists lists,
    ResponseBodies responses,
    Clock clock) {
  /**
   * Attempts are found by the time at which their event was accepted. The default retry schedule
   * ends well within this.
   */
  private static final Duration LOOK_BACK = Duration.ofDays(3);

  @Get("/attempt/endpoint/{endpointId}")
  String ofEndpoint(Access.Reader access, String endpointId, SvixCall call) {
    EndpointId endpoint = svixEndpoints.get(access, endpointId).id();
    MessageFilter filter = MessageFilter.of(call);
    Function<Delivery, Stream<DeliveryAttempt>> wanted = wanted(call, filter);
    // Start at the newest even with "after" alone, since the oldest matches lie among days of
    // earlier attempts.
    SvixPaging paging = SvixPaging.of(call, false, false);
    PageRequest request = paging.request();
    Optional<DeliveryId> start =
        Optional.ofNullable(request.cursor()).flatMap(AttemptViews::deliveryAt);
    if (start.isEmpty() && request.cursor() != null) {
      throw Refusal.field("iterator", "must be one that this list has given.")
          .withCode("invalid_query");
    }
    Optional<Instant> since = filter.after().map(time -> time.minus(LOOK_BACK));
    ListPage<StoredDelivery> further =
        lists.listMatching(
            access.projectId(),
            DeliveryFilter.of(endpoint, Optional.empty(), since, filter.before()),
            delivery -> wanted.apply(delivery).findAny().isPresent(),
            PageRequest.past(
                start.map(DeliveryId::digits).orElse(null), request.oldestFirst(), request.limit()),
            clock.instant());
    // The page before may have ended among the attempts of one delivery.
    Stream<StoredDelivery> begun =
        start
            .filter(id -> id.endpoint().equals(endpoint))
            .flatMap(id -> store.find(access.projectId(), id))
            .stream();
    var all = Stream.concat(begun, further.items().stream()).map(StoredDelivery::delivery);
    var page = paging.pageOf(all.flatMap(wanted).toList(), AttemptViews::position);
    if (page.nextCursor() == null && further.nextCursor() != null) {
      int number = request.oldestFirst() ? Integer.MAX_VALUE : 0;
      page = new ListPage<>(page.items(), AttemptViews.position(further.nextCursor(), number));
    }
    return paging.reply(
        page,
        AttemptViews::position,
        views.of(access.projectId(), page.items(), filter, call.flag("with_msg", false)));
  }

  @Get("/attempt/msg/{msgId}")
  String ofMessage(Access.Reader access, String msgId, SvixCall call) {
    EventId event = messages.get(access.project(), msgId).event().header().id();
    Optional<EndpointId> endpoint =
        call.text("endpoint_id").map(name -> svixEndpoints.get(access, name).id());
    MessageFilter filter = MessageFilter.of(call);
    SvixPaging paging = SvixPaging.timed(call);
    Function<DeliveryAttempt, String> position =
        one -> Times.sortable(one.attempt().startedAt()) + AttemptViews.position(one);
    ListPage<DeliveryAttempt> page =
        paging.pageOf(
            deliveries.of(access.projectId(), event).stream()
                .filter(delivery -> endpoint.map(delivery.id().endpoint()::equals).orElse(true))
                .flatMap(wanted(call, filter))
                .toList(),
            position);
    return paging.reply(page, position, views.of(access.projectId(), page.items(), filter, false));
  }

  @Get("/msg/{msgId}/attempt/{attemptId}")
  String get(Access.Reader access, String msgId, String attemptId) {
    DeliveryAttempt one = find(access, msgId, attemptId);
    return views
        .of(access.projectId(), List.of(one), MessageFilter.NONE, false)
        .apply(one)
        .orElseThrow(() -> Refusal.notFound("attempt"))
        .toString();
  }

  @Delete("/msg/{msgId}/attempt/{attemptId}/content")
  @Status(HttpStatus.NO_CONTENT)
  void expunge(Access.Eraser access, String msgId, String attemptId) {
    DeliveryAttempt one = find(access, msgId, attemptId);
    responses.forget(one);
    access.auditLog().changed("reply.erase", one.delivery().id());
  }

  private DeliveryAttempt find(Access.InProject access, String msgId, String attemptId) {
    EventKey event = messages.get(access.project(), msgId).event().key();
    String position = attemptId.replaceFirst("^" + AttemptViews.PREFIX, "");
    return AttemptViews.deliveryAt(position)
        .filter(id -> id.event().equals(event))
        .flatMap(id -> store.find(access.projectId(), id))
        .stream()
        .flatMap(
            stored -> DeliveryAttempt.of(stored.delivery(), stored.delivery().attempts()).stream())
        .filter(one -> AttemptViews.position(one).equals(position))
        .findAny()
        .orElseThrow(() -> Refusal.notFound("attempt"));
  }

  /** Those of a delivery's attempts that the call asks for. */
  private static Function<Delivery, Stream<DeliveryAttempt>> wanted(
      SvixCall call, MessageFilter filter) {
    Optional<SvixStatus> status = SvixStatus.asked(call);
    Optional<Integer> codes =
        call.matching("status_code_class", "0|[1-5]00", "0, 100, 200, 300, 400 or 500")
            .map(Integer::parseInt);
    Predicate<Attempt> matches =
        one ->
            filter.covers(one.startedAt())
                && status.map(SvixStatus.of(one)::equals).orElse(true)
                && codes.map(code -> code == AttemptViews.statusCode(one) / 100 * 100).orElse(true);
    return delivery ->
        DeliveryAttempt.of(delivery, delivery.attempts()).stream()
            .filter(one -> filter.takes(delivery.eventType()) && matches.test(one.attempt()));
  }
}
