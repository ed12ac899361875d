package postrider.api.svix;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.api.access.Access;
import postrider.api.access.Caller;
import postrider.api.http.Call;
import postrider.catalog.CatalogCheck;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.event.Publication;
import postrider.core.id.EventId;
import postrider.core.job.Job;
import postrider.core.project.Project;
import postrider.core.project.Scope;
import postrider.service.erasure.Erasures;
import postrider.service.job.Jobs;
import postrider.service.publishing.Publishing;
import postrider.store.event.EventFilter;
import postrider.store.event.EventStore;
import postrider.store.list.ListPage;

@Controller(Call.SVIX + "/app/{appId}/msg")
@Hidden
record MessageRoutes(
    Applications applications,
    Messages messages,
    Publishing publishing,
    CatalogCheck catalog,
    EventStore events,
    Erasures erasures,
    Jobs jobs,
    DeliveryPolicy policy,
    Clock clock,
    RandomGenerator random) {
  /**
   * Svix forgets an idempotency key after this time. A later use may be meant as a new message, so
   * it is refused, not treated as a repeat.
   */
  private static final Duration IDEMPOTENCY_WINDOW = Duration.ofHours(12);

  @Post
  @Status(HttpStatus.ACCEPTED)
  String create(Access.Known access, String appId, SvixCall call) {
    Project project = applications.namedOrInline(Scope.PUBLISH, access, appId, call);
    boolean withContent = call.flag("with_content", true);
    Instant now = clock.instant();
    Caller caller = access.who();
    String key = call.keyOf(caller).orElseGet(() -> Bytes.randomHex(random, 32));
    Publication publication =
        call.body(NewMessage.class).publication(project, key, policy.retention(), now);
    Envelope own = publication.envelope();
    Duration retention = own.header().metadata().retention();
    if (retention != null) {
      // The job starts first, so that no such message is ever stored without its job.
      jobs.startOnce(Job.expire(project.id(), retention, now));
    }
    Envelope accepted = publishing.add(project, publication, catalog, now).orElse(own);
    EventHeader first = accepted.header();
    if (!Objects.equals(first.metadata().call(), own.header().metadata().call())
        || first.occurredAt().plus(IDEMPOTENCY_WINDOW).isBefore(now)) {
      String name = own.header().metadata().reference() == null ? "Idempotency-Key" : "'eventId'";
      String detail = "The message " + first.id() + " has this " + name + " already.";
      throw Refusal.conflict("event_id_conflict", detail + " Give a new message a new one.");
    }
    // A key that can only publish must not read an earlier payload by repeating its call's key.
    boolean shown = withContent && (accepted.data().equals(own.data()) || caller.holds(Scope.READ));
    return Messages.view(first, first.occurredAt(), Optional.of(accepted).filter(any -> shown))
        .toString();
  }

  @Get
  String list(Access.Reader access, SvixCall call) {
    MessageFilter filter = MessageFilter.of(call);
    SvixPaging paging = SvixPaging.timed(call);
    Optional<EventType> onlyType =
        filter.types().size() == 1 ? EventType.parse(filter.types().get(0)) : Optional.empty();
    ListPage<Event> page =
        events.listMatching(
            access.projectId(),
            new EventFilter(
                onlyType, Optional.empty(), filter.since(), filter.before(), Optional.empty()),
            event -> filter.takes(event) && !(event.type().isService() && filter.types().isEmpty()),
            paging.request(),
            clock.instant());
    var contents =
        messages.reader(
            access.projectId(), page.items().stream().map(event -> event.header().id()).toList());
    return paging.reply(
        page,
        event -> event.key().value(),
        event ->
            filter.withContent()
                ? contents.apply(event.header().id()).map(stored -> Messages.view(stored, true))
                : Optional.of(
                    Messages.view(event.header(), event.key().acceptedAt(), Optional.empty())));
  }

  @Get("/{msgId}")
  String get(Access.Reader access, String msgId, SvixCall call) {
    return Messages.view(messages.get(access.project(), msgId), call.flag("with_content", true))
        .toString();
  }

  @Delete("/{msgId}/content")
  @Status(HttpStatus.NO_CONTENT)
  void expunge(Access.Eraser access, String msgId) {
    EventId id = messages.get(access.project(), msgId).event().header().id();
    erasures.erase(access.projectId(), id);
    access.auditLog().changed("event.erase", id);
  }
}
