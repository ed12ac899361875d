package postrider.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import io.micronaut.json.JsonMapper;
import io.micronaut.json.tree.JsonNode;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import postrider.client.Answer;
import postrider.testing.Unchecked;

/**
 * Calls the API's handler on this thread, so that a call can be frozen and crashed like any
 * function.
 */
record ApiClient(String adminKey, SimulationContext sim, Lambda lambda) {
  private static final JsonMapper MAPPER = JsonMapper.createDefault();

  Answer post(String path, Object body) {
    return call("POST", path, body, Map.of());
  }

  Answer call(String method, String path) {
    return call(method, path, "", Map.of());
  }

  /** A function that died gives a 502, as API Gateway would. */
  Answer call(String method, String path, Object body, Map<String, String> moreHeaders) {
    var headers = new HashMap<>(moreHeaders);
    headers.put("authorization", "Bearer " + adminKey);
    var http =
        APIGatewayV2HTTPEvent.RequestContext.Http.builder()
            .withMethod(method)
            .withPath(path)
            .withSourceIp("127.0.0.1")
            .build();
    var event =
        APIGatewayV2HTTPEvent.builder()
            .withVersion("2.0")
            .withRawPath(path)
            .withRawQueryString("")
            .withHeaders(headers)
            .withBody(body.toString())
            .withRequestContext(
                APIGatewayV2HTTPEvent.RequestContext.builder().withHttp(http).build())
            .build();
    var run = new AtomicReference<Lambda.Run>();
    Answer answer =
        lambda
            .invoke(
                Lambda.Kind.API,
                (handlers, invocation) -> {
                  run.set(lambda.current());
                  return handlers.api().handleRequest(event, invocation);
                })
            .map(ApiClient::answer)
            .orElse(new Answer(502, null, "", JsonNode.nullNode()));
    sim.log(method + " " + path.replaceAll("dlv_.{11}", "dlv_") + " " + answer.status());
    sim.check(
        answer.status() != 500 || run.get().sawUnreadableRow,
        "a failing AWS is a 503",
        method + " " + path);
    return answer;
  }

  private static Answer answer(APIGatewayV2HTTPResponse reply) {
    String sent = requireNonNullElse(reply.getBody(), "");
    String body =
        reply.getIsBase64Encoded() ? new String(Base64.getDecoder().decode(sent), UTF_8) : sent;
    return new Answer(
        reply.getStatusCode(),
        null,
        body,
        body.isEmpty()
            ? JsonNode.nullNode()
            : Unchecked.get(() -> MAPPER.readValue(body, JsonNode.class)));
  }
}
