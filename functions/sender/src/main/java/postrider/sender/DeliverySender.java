package postrider.sender;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.SignedPayload;
import postrider.core.destination.HttpUrl;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.core.reply.Capture;
import postrider.core.reply.RequestSecrets;
import postrider.runtime.settings.Settings;
import postrider.sender.aws.AwsTargets;
import postrider.sender.http.AttemptContext;
import postrider.sender.http.BearerTokens;
import postrider.sender.http.Reply;
import postrider.sender.http.Transport;
import postrider.service.routing.ContentEvaluator;

/**
 * Builds and signs a delivery's payload, and sends it to its target. A failure in any step is
 * returned as the attempt's outcome.
 */
@Singleton
record DeliverySender(
    Transport transport, BearerTokens tokens, AwsTargets aws, Settings settings, Clock clock) {

  Reply send(Delivery delivery, EndpointWithSecrets to, Envelope envelope, Runnable whenSlow) {
    try {
      SignedPayload payload =
          ContentEvaluator.payload(
              delivery.id(), to, envelope, settings.headerPrefix(), clock.instant());
      AttemptContext attemptContext =
          AttemptContext.of(
              delivery.project(), to, settings.delivery().timeout(), clock.instant(), whenSlow);
      return to.endpoint().target() instanceof Target.Aws target
          ? aws.send(attemptContext, target, delivery, envelope.header(), payload)
          : post(attemptContext, to, payload);
    } catch (SignedPayload.Undeliverable e) {
      return Reply.failed(e.error(), requireNonNull(e.getMessage()));
    }
  }

  private Reply post(AttemptContext attemptContext, EndpointWithSecrets to, SignedPayload payload) {
    HttpUrl destination;
    try {
      destination = HttpUrl.parse(to.endpoint().target().address(), settings.httpHosts());
    } catch (Refusal e) {
      throw new SignedPayload.Undeliverable(
          ErrorCode.INVALID_DESTINATION, "The endpoint's " + e.detail());
    }
    var headers = new LinkedHashMap<>(payload.headers());
    BiConsumer<String, String> addIfAbsent =
        (name, value) -> {
          if (headers.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
            headers.put(name, value);
          }
        };
    // Our headers win, in case the header prefix was changed to one that the endpoint's headers
    // use.
    to.secrets().headers().values().forEach(addIfAbsent);
    // Some firewalls refuse a request without it.
    addIfAbsent.accept("Accept", "*/*");
    var usedTokens = new ArrayList<String>();
    Supplier<Reply> post =
        () ->
            transport.post(
                attemptContext,
                destination,
                new LinkedHashMap<>(headers),
                payload.body(),
                to.endpoint().options().captureResponseBody()
                    ? new Capture(Capture.DEFAULT_BYTES, RequestSecrets.of(to, payload, usedTokens))
                    : Capture.NONE);
    OAuth oauth2 = to.secrets().identity().oauth2();
    if (oauth2.equals(OAuth.NONE)) {
      return post.get();
    }
    Function<String, Reply> postWith =
        token -> {
          usedTokens.add(token);
          headers.put("Authorization", "Bearer " + token);
          return post.get();
        };
    String token = tokens.get(attemptContext, oauth2, "");
    Reply reply = postWith.apply(token);
    return Objects.equals(reply.outcome().statusCode(), 401)
        ? postWith.apply(tokens.get(attemptContext, oauth2, token))
        : reply;
  }
}
