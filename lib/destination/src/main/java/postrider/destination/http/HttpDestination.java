package postrider.destination.http;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.delivery.SignedPayload;
import postrider.core.destination.HttpUrl;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.reply.Capture;
import postrider.core.reply.RequestSecrets;
import postrider.destination.DestinationType;
import postrider.destination.Outgoing;
import postrider.destination.Reply;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
import postrider.runtime.settings.Settings;

/** A receiver's URL. */
@Singleton
record HttpDestination(Transport transport, BearerTokens tokens, Settings settings)
    implements DestinationType {
  @Override
  public String kind() {
    return Target.HTTP;
  }

  @Override
  public boolean takes(String field) {
    return !field.equals("target");
  }

  @Override
  public Target read(
      PatchField<String> url, PatchField<Fields> target, Optional<Target> current, String random) {
    return url.map(text -> Target.http(text, settings.httpHosts())).required("url", current);
  }

  @Override
  public Reply send(Outgoing outgoing) {
    EndpointWithSecrets to = outgoing.to();
    SignedPayload payload = outgoing.payload();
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
                outgoing.context(),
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
    String token = tokens.tokenFor(outgoing.context(), oauth2, "");
    Reply reply = postWith.apply(token);
    return Objects.equals(reply.outcome().statusCode(), 401)
        ? postWith.apply(tokens.tokenFor(outgoing.context(), oauth2, token))
        : reply;
  }
}
