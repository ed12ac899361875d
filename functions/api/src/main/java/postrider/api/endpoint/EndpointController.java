package postrider.api.endpoint;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.api.http.Views;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.endpoint.Destination;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointId;
import postrider.core.endpoint.SigningSecret;
import postrider.core.json.Fields;
import postrider.core.json.Json;
import postrider.core.settings.Settings;
import postrider.store.endpoint.EndpointStore;
import postrider.store.secret.IdempotentCall;

@Controller("/projects/{projectId}/webhook-endpoints")
@Routes
@Tag(name = "Endpoints")
final class EndpointController {
  private static final Pattern IDEMPOTENCY_KEY = Pattern.compile("[!-~]{1,255}");

  record NewEndpoint(
      @Schema(minLength = 1, maxLength = 256) String name,
      @Schema(maxLength = 2048, example = "https://example.com/webhooks") String url) {
    static NewEndpoint read(Fields body) {
      return new NewEndpoint(Text.name(body.only("name", "url").text("name")), body.text("url"));
    }
  }

  @Serdeable.Serializable
  @Schema(allOf = EndpointView.class)
  record CreatedEndpoint(String signingSecret) {}

  private final EndpointStore endpoints;
  private final Views views;
  private final Settings settings;
  private final Clock clock;
  private final RandomGenerator random;

  EndpointController(
      EndpointStore endpoints,
      Views views,
      Settings settings,
      Clock clock,
      RandomGenerator random) {
    this.endpoints = endpoints;
    this.views = views;
    this.settings = settings;
    this.clock = clock;
    this.random = random;
  }

  /**
   * Creates an endpoint. Only this reply, and its replay within 24 hours, shows the signing secret.
   */
  @Post
  @Status(HttpStatus.CREATED)
  @ApiResponse(
      responseCode = "201",
      content = @Content(schema = @Schema(implementation = CreatedEndpoint.class)))
  String createEndpoint(
      Access.Manager access,
      @Header("Idempotency-Key") @Schema(pattern = "^[!-~]{1,255}$") String key,
      @Body @Schema(implementation = NewEndpoint.class) Fields body) {
    String checkedKey =
        Text.matching(
            "Idempotency-Key",
            key,
            IDEMPOTENCY_KEY,
            "sent as a header of 1 to 255 visible ASCII characters, such as a UUID");
    NewEndpoint request = NewEndpoint.read(body);
    Destination.parse(request.url(), settings.allowsLocalReceivers());

    SigningSecret secret = SigningSecret.random(random);
    var endpoint =
        new Endpoint(
            EndpointId.random(random),
            request.name(),
            request.url(),
            secret.prefix(),
            clock.instant(),
            null);
    var call =
        new IdempotentCall(
            access.projectId(),
            checkedKey + " createEndpoint " + access.caller(),
            Json.object().put("name", request.name()).put("url", request.url()).toString());
    String reply = views.joined(EndpointView.of(endpoint), new CreatedEndpoint(secret.text()));
    String standing = endpoints.create(call, endpoint, secret, reply);
    if (standing.equals(reply)) {
      access.audit().changed("endpoint.create", endpoint.id());
    }
    return standing;
  }

  /** Lists the endpoints, disabled ones too. */
  @Get
  Page<EndpointView> listEndpoints(Access.Manager access, @RequestBean Paging paging) {
    return Page.of(endpoints.list(access.projectId(), paging.request()), EndpointView::of);
  }

  /** Gives an endpoint. */
  @Get("/{endpointId}")
  EndpointView getEndpoint(Access.Manager access, String endpointId) {
    return view(EndpointId.parse(endpointId).flatMap(id -> endpoints.find(access.projectId(), id)));
  }

  /** Disables an endpoint for good. Its pending deliveries go on. */
  @Post("/{endpointId}/disable")
  EndpointView disableEndpoint(Access.Manager access, String endpointId) {
    EndpointView view =
        view(
            EndpointId.parse(endpointId)
                .flatMap(id -> endpoints.disable(access.projectId(), id, clock.instant())));
    access.audit().changed("endpoint.disable", endpointId);
    return view;
  }

  private static EndpointView view(Optional<Endpoint> endpoint) {
    return endpoint.map(EndpointView::of).orElseThrow(() -> Refusal.notFound("endpoint"));
  }
}
