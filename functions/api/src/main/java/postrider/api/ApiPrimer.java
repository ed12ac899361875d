package postrider.api;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent.RequestContext;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import io.micronaut.context.BeanProvider;
import io.micronaut.function.aws.proxy.payload2.APIGatewayV2HTTPEventHandler;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import postrider.api.http.Call;
import postrider.core.id.EventId;
import postrider.runtime.Primer;
import postrider.runtime.json.Fields;
import postrider.service.publishing.PublishBody;

/** Warms up the API with two calls that need no credential, and with parsing an event. */
@Singleton
record ApiPrimer(BeanProvider<APIGatewayV2HTTPEventHandler> micronaut, Clock clock)
    implements Primer {

  @Override
  public void prime() {
    for (String path : List.of("/health", "/absent")) {
      var http = RequestContext.Http.builder().withMethod("GET").withPath(path).build();
      var event = new APIGatewayV2HTTPEvent();
      event.setRequestContext(RequestContext.builder().withHttp(http).build());
      micronaut.get().exchange(Call.of(event), new APIGatewayV2HTTPResponse());
    }
    Instant now = clock.instant();
    PublishBody.read(
        Fields.of("{\"type\":\"primer\",\"data\":{}}"), () -> new EventId("primer"), now, now);
  }
}
