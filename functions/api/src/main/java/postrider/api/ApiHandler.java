package postrider.api;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import io.micronaut.context.ApplicationContext;
import io.micronaut.function.aws.proxy.payload2.APIGatewayV2HTTPEventHandler;
import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import java.util.TreeMap;
import postrider.api.console.Portals;
import postrider.api.http.Call;
import postrider.runtime.Functions;
import postrider.store.project.ShardCount;

/** Lambda's entry point for API Gateway, with payload format 2.0. */
@OpenAPIDefinition(
    info =
        @Info(
            title = "Postrider",
            version = ApiHandler.VERSION,
            description =
                "Publish events, and see them signed and delivered to your customers' endpoints."),
    security = @SecurityRequirement(name = "bearer"))
@SecurityScheme(
    name = "bearer",
    type = SecuritySchemeType.HTTP,
    scheme = "bearer",
    description = "The admin key, an API key, a developer token or a portal link's token.")
public final class ApiHandler
    implements RequestHandler<APIGatewayV2HTTPEvent, APIGatewayV2HTTPResponse> {
  /** A test checks that this equals the POM's version. */
  public static final String VERSION = "0.2.0";

  private final APIGatewayV2HTTPEventHandler micronaut;
  private final Portals portals;

  public ApiHandler() {
    this(Functions.start());
  }

  public ApiHandler(ApplicationContext beans) {
    beans.getBean(ShardCount.class).register();
    this.portals = beans.getBean(Portals.class);
    // Its wrapper, APIGatewayV2HTTPEventFunction, would close the beans when the JVM begins to
    // exit, while the local runner still needs them to drain the stream.
    this.micronaut = beans.getBean(APIGatewayV2HTTPEventHandler.class);
  }

  @Override
  public APIGatewayV2HTTPResponse handleRequest(APIGatewayV2HTTPEvent event, Context invocation) {
    Call call = Call.of(event);
    APIGatewayV2HTTPResponse reply = portals.preflight(call).orElseGet(() -> route(call));
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Cache-Control", "no-store");
    headers.put("X-Content-Type-Options", "nosniff");
    reply
        .getMultiValueHeaders()
        .forEach((name, values) -> headers.put(name, String.join(", ", values)));
    headers.putAll(portals.headersFor(call));
    headers.remove("Content-Length");
    reply.setHeaders(headers);
    reply.setMultiValueHeaders(null); // not part of payload format 2.0
    return reply;
  }

  private APIGatewayV2HTTPResponse route(Call call) {
    var exchange = micronaut.exchange(call, new APIGatewayV2HTTPResponse());
    return exchange.getResponse().getNativeResponse();
  }
}
