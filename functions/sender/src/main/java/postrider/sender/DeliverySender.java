package postrider.sender;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.SignedPayload;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.destination.AttemptContext;
import postrider.destination.DestinationTypes;
import postrider.destination.Outgoing;
import postrider.destination.Reply;
import postrider.runtime.settings.Settings;
import postrider.service.routing.ContentEvaluator;

/**
 * Builds and signs a delivery's payload, and sends it to its target. A failure in any step is
 * returned as the attempt's outcome.
 */
@Singleton
record DeliverySender(DestinationTypes types, Settings settings, Clock clock) {
  Reply send(Delivery delivery, EndpointWithSecrets to, Envelope envelope, Runnable whenSlow) {
    try {
      SignedPayload payload =
          ContentEvaluator.payload(
              delivery.id(), to, envelope, settings.headerPrefix(), clock.instant());
      AttemptContext context =
          AttemptContext.of(
              delivery.project(), to, settings.delivery().timeout(), clock.instant(), whenSlow);
      return types
          .of(to.endpoint().target())
          .send(new Outgoing(delivery, envelope.header(), to, payload, context));
    } catch (SignedPayload.Undeliverable e) {
      return Reply.failed(e.error(), requireNonNull(e.getMessage()));
    }
  }
}
