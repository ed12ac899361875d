package postrider.api.console;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.api.http.Call;
import postrider.core.project.Portal;
import postrider.runtime.Cached;
import postrider.store.project.PortalStore;
import software.amazon.awssdk.core.exception.SdkException;

/** Caches the portal's settings, and applies its allowed origins to cross-origin calls. */
@Singleton
public final class Portals {
  private static final Logger LOG = LoggerFactory.getLogger(Portals.class);
  private static final Map<String, List<String>> PREFLIGHT =
      Map.of(
          "Access-Control-Allow-Methods",
          List.of("GET, POST, PUT, PATCH, DELETE"),
          "Access-Control-Allow-Headers",
          List.of(
              "Authorization, Content-Type, Idempotency-Key, Svix-Req-Id, Svix-Retry-Count, User-Agent"),
          "Access-Control-Max-Age",
          List.of("600"));

  private final PortalStore store;
  private final Cached<Portal> known;

  Portals(PortalStore store, Clock clock) {
    this.store = store;
    this.known = new Cached<>(clock, Duration.ofSeconds(10));
  }

  /** Falls back to the defaults if the settings cannot be read, so that the console still opens. */
  Portal current() {
    try {
      return known.get(store::read);
    } catch (SdkException | CancellationException e) {
      LOG.warn("Could not read the portal", e);
      return Portal.NONE;
    }
  }

  /** The CORS headers for an allowed origin. They allow no cookies, as the API uses none. */
  public Map<String, String> headersFor(Call call) {
    String origin = call.header("Origin").orElse("");
    return origin.isEmpty() || !current().origins().contains(origin)
        ? Map.of()
        : Map.ofEntries(
            Map.entry("Access-Control-Allow-Origin", origin),
            Map.entry("Access-Control-Expose-Headers", "Retry-After"),
            Map.entry("Vary", "Origin"));
  }

  /** The reply to a CORS preflight request, if this is one from an allowed origin. */
  public Optional<APIGatewayV2HTTPResponse> preflight(Call call) {
    if (!call.getRequestContext().getHttp().getMethod().equals("OPTIONS")
        || headersFor(call).isEmpty()) {
      return Optional.empty();
    }
    var reply = APIGatewayV2HTTPResponse.builder().withStatusCode(204);
    return Optional.of(reply.withMultiValueHeaders(PREFLIGHT).build());
  }
}
