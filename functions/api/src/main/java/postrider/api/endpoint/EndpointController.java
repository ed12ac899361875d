package postrider.api.endpoint;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import postrider.api.access.Access;
import postrider.api.access.PullTokens;
import postrider.api.endpoint.EndpointView.EndpointWithSecret;
import postrider.api.http.JsonOf;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Hold;
import postrider.core.id.EndpointId;
import postrider.destination.DestinationTypes;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
import postrider.service.Commit;
import postrider.service.endpoint.Endpoints;
import postrider.store.endpoint.EndpointLookups;
import postrider.store.endpoint.EndpointStore;

@Controller
@Tag(name = "Endpoints")
record EndpointController(
    Endpoints endpoints,
    EndpointStore store,
    EndpointLookups lookups,
    EndpointRequests requests,
    Creations creations,
    DestinationTypes types,
    Clock clock,
    RandomGenerator random) {
  static final String ALL = "/projects/{projectId}/webhook-endpoints";
  static final String ONE = ALL + "/{endpointId}";

  /**
   * Which secret to switch to.
   *
   * @param stagedSecretPrefix as rotate-secret gave it; the call is refused if another is staged
   */
  record Activation(Optional<String> stagedSecretPrefix) {}

  /**
   * The body may be left out.
   *
   * @param signingSecret the next secret; by default a new one
   * @param activateAfterSeconds activates the new secret after this time, with no further call
   */
  record Rotation(
      PatchField<String> signingSecret,
      @Min(0) @Max(2_592_000) Optional<Long> activateAfterSeconds) {}

  /**
   * Creates an endpoint. Only this reply, and its replay within 24 hours, shows the signing secret.
   */
  @Post(ALL)
  @Status(HttpStatus.CREATED)
  JsonOf<EndpointWithSecret> createEndpoint(
      Access.Manager access,
      String projectId, // Generated clients take the parameters in this order.
      @Header(IdempotencyKey.HEADER) String key,
      @Body EndpointRequests.NewEndpoint body) {
    String secret = PullTokens.secret(random);
    EndpointSpec spec = requests.ofNew(body, access.who().viaSvix(), secret, clock.instant());
    return creations.once(
        IdempotencyKey.of(access, Optional.of(key), "create", requests.canonical(body, spec))
            .showingEndpoint(),
        (Commit<EndpointWithSecrets> commit) ->
            endpoints.create(access.projectId(), verified(spec), commit),
        "endpoint.create",
        made -> made.endpoint().id(),
        made ->
            new EndpointWithSecret(
                view(access, made.endpoint()),
                made.secrets().current().text(),
                made.endpoint().isPulled()
                    ? PullTokens.of(access.projectId(), made.endpoint().id(), secret)
                    : null));
  }

  /** Lists the endpoints, disabled ones too. */
  @Get(ALL)
  Page<EndpointView> listEndpoints(Access.Reader access, @RequestBean Paging paging) {
    return Page.of(store.list(access.projectId(), paging.request()), one -> view(access, one));
  }

  /** Lists failing, paused or suspended endpoints of all projects. Give health, hold or both. */
  @Get("/webhook-endpoints")
  Page<EndpointView> listTroubledEndpoints(
      Access.AllProjectsReader access,
      @QueryValue Optional<Hold> hold,
      @QueryValue @Schema(type = "string", allowableValues = "failing") Optional<String> health,
      @RequestBean Paging paging) {

    if (!health.map("failing"::equalsIgnoreCase).orElse(hold.isPresent())) {
      throw Refusal.invalid("Give 'health' as failing, or 'hold' as paused or suspended, or both.");
    }
    return Page.of(
        health.isPresent()
            ? lookups.failing(hold, paging.request())
            : store.listPausedOrSuspended(hold.orElseThrow(), paging.request()),
        found -> EndpointView.of(found.project(), found.endpoint(), types));
  }

  /** Deletes an endpoint with its URL, secrets and headers. Its pending deliveries fail. */
  @Delete(ONE)
  @Status(HttpStatus.NO_CONTENT)
  void deleteEndpoint(Access.Manager access, String endpointId) {
    EndpointId id = id(access, endpointId);
    endpoints.delete(access.projectId(), id);
    access.auditLog().changed("endpoint.delete", id);
  }

  /** Gives an endpoint. */
  @Get(ONE)
  EndpointView getEndpoint(Access.Reader access, String endpointId) {
    return view(access, endpoints.get(access.projectId(), endpointId));
  }

  /** Changes an endpoint, for the events and attempts that come afterwards. */
  @Patch(ONE)
  EndpointView changeEndpoint(
      Access.Manager access,
      String endpointId,
      @Body @Schema(implementation = EndpointRequests.EndpointChange.class) Fields body) {
    Function<EndpointWithSecrets, EndpointSpec> change =
        current -> {
          EndpointSpec spec = requests.ofChange(body, current.endpoint(), clock.instant());
          return spec.target().equals(current.endpoint().target()) ? spec : verified(spec);
        };
    Endpoint changed = endpoints.change(access.projectId(), id(access, endpointId), change);
    return audited(access, "endpoint.change", changed);
  }

  /** Disables an endpoint for good. Its pending deliveries go on. */
  @Post(ONE + "/disable")
  EndpointView disableEndpoint(Access.Manager access, String endpointId) {
    Endpoint disabled = endpoints.disable(access.projectId(), id(access, endpointId));
    return audited(access, "endpoint.disable", disabled);
  }

  /** Pauses sending. New deliveries are still created, and wait in the endpoint's backlog. */
  @Post(ONE + "/pause")
  EndpointView pauseEndpoint(Access.Manager access, String endpointId) {
    Endpoint paused = endpoints.hold(access.projectId(), id(access, endpointId), Hold.PAUSED);
    return audited(access, "endpoint.pause", paused);
  }

  /** Ends a pause or a suspension, and releases the backlog at a steady pace. */
  @Post(ONE + "/resume")
  EndpointView resumeEndpoint(Access.Manager access, String endpointId) {
    Endpoint resumed = endpoints.hold(access.projectId(), id(access, endpointId), null);
    return audited(access, "endpoint.resume", resumed);
  }

  /** Stages the next signing secret, in place of any that was staged, and shows it. */
  @Post(ONE + "/rotate-secret")
  JsonOf<EndpointWithSecret> rotateSecret(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) String key,
      @Body Optional<Rotation> body) {
    EndpointId id = id(access, endpointId);
    Optional<String> secret = body.flatMap(given -> given.signingSecret().value());
    Optional<Duration> overlap =
        body.flatMap(Rotation::activateAfterSeconds).map(Duration::ofSeconds);
    String request =
        id + overlap.map(time -> " " + time).orElse("") + secret.map(text -> "=" + text).orElse("");
    return creations.once(
        IdempotencyKey.of(access, Optional.of(key), "rotate", request).showingEndpoint(),
        (Commit<EndpointWithSecrets> commit) ->
            endpoints.rotateSecret(access.projectId(), id, secret, overlap, commit),
        "endpoint.rotateSecret",
        made -> id,
        made ->
            new EndpointWithSecret(
                view(access, made.endpoint()), made.secrets().newest().text(), null));
  }

  /** Switches to the staged secret. The body may be left out. */
  @Post(ONE + "/activate-secret")
  EndpointView activateSecret(
      Access.Manager access, String endpointId, @Body Optional<Activation> body) {
    Optional<String> prefix = body.flatMap(Activation::stagedSecretPrefix);
    Endpoint next = endpoints.activateSecret(access.projectId(), id(access, endpointId), prefix);
    return audited(access, "endpoint.activateSecret", next);
  }

  private EndpointSpec verified(EndpointSpec spec) {
    types.of(spec.target()).verify(spec.target());
    return spec;
  }

  private EndpointId id(Access.Manager access, String idOrAlias) {
    return endpoints.id(access.projectId(), idOrAlias);
  }

  private EndpointView audited(Access.Manager access, String what, Endpoint endpoint) {
    access.auditLog().changed(what, endpoint.id());
    return view(access, endpoint);
  }

  private EndpointView view(Access.InProject access, Endpoint endpoint) {
    return EndpointView.of(access.projectId(), endpoint, types);
  }
}
