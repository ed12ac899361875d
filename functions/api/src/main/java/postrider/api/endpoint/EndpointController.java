package postrider.api.endpoint;

import static java.util.Objects.requireNonNull;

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
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.PullTokens;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Hold;
import postrider.core.id.EndpointId;
import postrider.core.signing.SigningSecret;
import postrider.roles.Roles;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.endpoint.Endpoints;
import postrider.store.endpoint.EndpointLookups;
import postrider.store.endpoint.EndpointStore;

@Controller
@Routes
@Tag(name = "Endpoints")
record EndpointController(
    Endpoints endpoints,
    EndpointStore store,
    EndpointLookups lookups,
    EndpointRequests requests,
    Idempotency idempotency,
    Roles roles,
    Views views,
    Clock clock,
    RandomGenerator random) {
  static final String ALL = "/projects/{projectId}/webhook-endpoints";
  static final String ONE = ALL + "/{endpointId}";

  /**
   * Which secret to switch to.
   *
   * @param stagedSecretPrefix as rotate-secret gave it; the call is refused if another is staged
   */
  record Activation(@Nullable String stagedSecretPrefix) {}

  /**
   * The body may be left out.
   *
   * @param signingSecret the next secret; by default a new one
   * @param activateAfterSeconds activates the new secret after this time, with no further call
   */
  record Rotation(
      @Nullable String signingSecret,
      @Schema(minimum = "0", maximum = "2592000") @Nullable Long activateAfterSeconds) {}

  /**
   * Creates an endpoint. Only this reply, and its replay within 24 hours, shows the signing secret.
   */
  @Post(ALL)
  @Status(HttpStatus.CREATED)
  @ApiResponse(
      responseCode = "201",
      content = @Content(schema = @Schema(implementation = EndpointView.EndpointWithSecret.class)))
  String createEndpoint(
      Access.Manager access,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) String key,
      @Body @Schema(implementation = EndpointRequests.NewEndpoint.class) Fields body) {
    EndpointSpec spec = requests.ofNew(body, access.auditLog().who().viaSvix(), clock.instant());
    String secret = PullTokens.secret(random);
    return idempotency.<EndpointWithSecrets>once(
        Optional.of(IdempotencyKey.call(key, access, "create", EndpointRequests.request(spec))),
        withSecrets ->
            withSecret(
                access,
                withSecrets,
                withSecrets.secrets().current(),
                withSecrets.endpoint().isPulled()
                    ? PullTokens.of(access.projectId(), withSecrets.endpoint().id(), secret)
                    : null),
        EndpointController::endpointIn,
        commit ->
            access
                .auditLog()
                .of(
                    "endpoint.create",
                    endpoints.create(
                        access.projectId(),
                        withCheckedRole(spec.at(spec.target().with(secret))),
                        commit),
                    withSecrets -> withSecrets.endpoint().id()));
  }

  /** Lists the endpoints, disabled ones too. */
  @Get(ALL)
  Page<EndpointView> listEndpoints(Access.Reader access, @RequestBean Paging paging) {
    return Page.of(
        store.list(access.projectId(), paging.request()),
        endpoint -> EndpointView.of(access.projectId(), endpoint, roles));
  }

  /**
   * Lists the endpoints of all projects that are failing, paused or suspended. Give health, hold or
   * both.
   */
  @Get("/webhook-endpoints")
  Page<EndpointView> listTroubledEndpoints(
      Access.AllProjectsReader access,
      @QueryValue Optional<String> hold,
      @QueryValue @Schema(type = "string", allowableValues = "failing") Optional<String> health,
      @RequestBean Paging paging) {
    Optional<Hold> wantedHold = hold.map(text -> Text.choice("hold", text, Hold.class));
    if (!health.map("failing"::equalsIgnoreCase).orElse(wantedHold.isPresent())) {
      throw Refusal.invalid("Give 'health' as failing, or 'hold' as paused or suspended, or both.");
    }
    return Page.of(
        health.isPresent()
            ? lookups.failing(wantedHold, paging.request())
            : store.listPausedOrSuspended(wantedHold.orElseThrow(), paging.request()),
        found -> EndpointView.of(found.project(), found.endpoint(), roles));
  }

  /** Deletes an endpoint with its URL, secrets and headers. Its pending deliveries fail. */
  @Delete(ONE)
  @Status(HttpStatus.NO_CONTENT)
  void deleteEndpoint(Access.Manager access, String endpointId) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    endpoints.delete(access.projectId(), id);
    access.auditLog().changed("endpoint.delete", id);
  }

  /** Gives an endpoint. */
  @Get(ONE)
  EndpointView getEndpoint(Access.Reader access, String endpointId) {
    return EndpointView.of(
        access.projectId(),
        endpoints.get(access.projectId(), endpoints.id(access.projectId(), endpointId)),
        roles);
  }

  /** Changes an endpoint, for the events and attempts that come afterwards. */
  @Patch(ONE)
  EndpointView changeEndpoint(
      Access.Manager access,
      String endpointId,
      @Body @Schema(implementation = EndpointRequests.EndpointChange.class) Fields body) {
    return changed(
        access,
        "endpoint.change",
        endpointId,
        id ->
            endpoints.change(
                access.projectId(),
                id,
                current -> {
                  EndpointSpec spec = requests.ofChange(body, current.endpoint(), clock.instant());
                  return spec.target().equals(current.endpoint().target())
                      ? spec
                      : withCheckedRole(spec);
                }));
  }

  /** Disables an endpoint for good. Its pending deliveries go on. */
  @Post(ONE + "/disable")
  EndpointView disableEndpoint(Access.Manager access, String endpointId) {
    return changed(
        access, "endpoint.disable", endpointId, id -> endpoints.disable(access.projectId(), id));
  }

  /** Pauses sending. New deliveries are still created, and wait in the endpoint's backlog. */
  @Post(ONE + "/pause")
  EndpointView pauseEndpoint(Access.Manager access, String endpointId) {
    return changed(
        access,
        "endpoint.pause",
        endpointId,
        id -> endpoints.hold(access.projectId(), id, Hold.PAUSED));
  }

  /** Ends a pause or a suspension, and releases the backlog at a steady pace. */
  @Post(ONE + "/resume")
  EndpointView resumeEndpoint(Access.Manager access, String endpointId) {
    return changed(
        access, "endpoint.resume", endpointId, id -> endpoints.hold(access.projectId(), id, null));
  }

  /** Stages the next signing secret, in place of any that was staged, and shows it. */
  @Post(ONE + "/rotate-secret")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = EndpointView.EndpointWithSecret.class)))
  String rotateSecret(
      Access.Manager access,
      String endpointId,
      @Header(IdempotencyKey.HEADER) @Schema(pattern = IdempotencyKey.PATTERN) String key,
      @Body @Schema(implementation = Rotation.class) Optional<Fields> body) {
    EndpointId id = endpoints.id(access.projectId(), endpointId);
    Fields given = body.orElse(Fields.of("{}")).only("signingSecret", "activateAfterSeconds");
    Optional<String> secret = given.optionalText("signingSecret");
    Optional<Duration> overlap =
        given.integer("activateAfterSeconds", 0, 2_592_000).map(Duration::ofSeconds);
    String request =
        id + overlap.map(time -> " " + time).orElse("") + secret.map(text -> "=" + text).orElse("");
    return idempotency.<EndpointWithSecrets>once(
        Optional.of(IdempotencyKey.call(key, access, "rotate", request)),
        withSecrets ->
            withSecret(access, withSecrets, requireNonNull(withSecrets.secrets().staged()), null),
        EndpointController::endpointIn,
        commit ->
            access
                .auditLog()
                .of(
                    "endpoint.rotateSecret",
                    endpoints.rotateSecret(access.projectId(), id, secret, overlap, commit),
                    withSecrets -> id));
  }

  /** Switches to the staged secret. The body may be left out. */
  @Post(ONE + "/activate-secret")
  EndpointView activateSecret(
      Access.Manager access,
      String endpointId,
      @Body @Schema(implementation = Activation.class) Optional<Fields> body) {
    Optional<String> prefix =
        body.flatMap(
            fields -> fields.only("stagedSecretPrefix").optionalText("stagedSecretPrefix"));
    return changed(
        access,
        "endpoint.activateSecret",
        endpointId,
        id -> endpoints.activateSecret(access.projectId(), id, prefix));
  }

  private EndpointSpec withCheckedRole(EndpointSpec spec) {
    if (spec.target() instanceof Target.Aws aws) {
      roles.check(aws, () -> Duration.ofSeconds(5));
    }
    return spec;
  }

  private EndpointView changed(
      Access.Manager access,
      String what,
      String endpointId,
      Function<EndpointId, Endpoint> change) {
    Endpoint endpoint = change.apply(endpoints.id(access.projectId(), endpointId));
    access.auditLog().changed(what, endpoint.id());
    return EndpointView.of(access.projectId(), endpoint, roles);
  }

  private static Optional<EndpointId> endpointIn(String reply) {
    return EndpointId.parse(Fields.of(reply).text("id"));
  }

  private String withSecret(
      Access.Manager access,
      EndpointWithSecrets withSecrets,
      SigningSecret secret,
      @Nullable String pullToken) {
    return views.joined(
        EndpointView.of(access.projectId(), withSecrets.endpoint(), roles),
        new EndpointView.EndpointWithSecret(secret.text(), pullToken));
  }
}
