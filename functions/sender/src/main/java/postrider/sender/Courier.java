package postrider.sender;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.function.BiConsumer;
import postrider.core.Refusal;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.ErrorCode;
import postrider.core.delivery.Letter;
import postrider.core.endpoint.Destination;
import postrider.core.endpoint.Setup;
import postrider.core.endpoint.Target;
import postrider.core.event.Envelope;
import postrider.runtime.settings.Settings;
import postrider.sender.http.Reply;
import postrider.sender.http.Transport;

/** Shapes and signs a delivery, and takes it to its target. A failure in any step is an outcome. */
@Singleton
record Courier(Transport transport, Settings settings, Clock clock) {
  Reply send(DeliveryId id, Setup to, Envelope envelope, Runnable whenSlow) {
    try {
      Letter letter = Letter.of(id, to, envelope, settings.headerPrefix(), clock.instant());
      if (to.endpoint().target() instanceof Target.Http http) {
        return post(http, to, letter, whenSlow);
      }
      throw new Letter.Undeliverable(
          ErrorCode.INVALID_DESTINATION, "Nothing can be sent to this kind of target.");
    } catch (Letter.Undeliverable e) {
      return Reply.failed(e.error(), requireNonNull(e.getMessage()));
    }
  }

  private Reply post(Target.Http target, Setup to, Letter letter, Runnable whenSlow) {
    Destination destination;
    try {
      destination = Destination.parse(target.address(), settings.allowsLocalReceivers());
    } catch (Refusal e) {
      throw new Letter.Undeliverable(ErrorCode.INVALID_DESTINATION, "The endpoint's " + e.detail());
    }
    var headers = new LinkedHashMap<>(letter.headers());
    BiConsumer<String, String> unlessSet =
        (name, value) -> {
          if (headers.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
            headers.put(name, value);
          }
        };
    // Ours win, should the prefix have been changed to one that the endpoint's headers use.
    to.secrets().headers().values().forEach(unlessSet);
    // Some firewalls refuse a request without it.
    unlessSet.accept("Accept", "*/*");
    return transport.post(
        destination,
        headers,
        letter.body(),
        to.endpoint().options().captureResponseBody(),
        whenSlow);
  }
}
