package postrider.core.delivery;

import org.jspecify.annotations.Nullable;
import postrider.core.endpoint.AdmissionPolicy;
import postrider.core.event.EventType;

/**
 * A delivery's next self, with what must happen for that.
 *
 * @param serviceEvent the service event that is recorded with it
 * @param source the turn for which it is queued once it is saved; null if it needs no message
 */
public record Transition(
    Delivery next, @Nullable EventType serviceEvent, AdmissionPolicy.@Nullable Source source) {
  /**
   * A failure is announced, unless its endpoint was deleted or it was skipped. A wait gets a
   * message behind fresh events, unless it is a long one.
   */
  public static Transition to(Delivery next) {
    boolean queued = next.state() instanceof State.Pending pending && pending.hasMessage();
    return new Transition(
        next,
        next.status() == DeliveryStatus.FAILED
                && next.givenUpWith() != ErrorCode.ENDPOINT_DELETED
                && next.givenUpWith() != ErrorCode.SKIPPED
            ? EventType.DELIVERY_FAILED
            : null,
        queued ? AdmissionPolicy.Source.SLOW : null);
  }

  /** For a claim, whose sender is at work already, and for a delivery that stays as it is. */
  public static Transition quiet(Delivery next) {
    return new Transition(next, null, null);
  }

  public static Transition queued(Delivery next, AdmissionPolicy.Source source) {
    return new Transition(next, null, source);
  }

  /** For a skip that nobody has asked for. */
  public static Transition failedWithServiceEvent(Delivery next) {
    return new Transition(next, EventType.DELIVERY_FAILED, null);
  }

  public static Transition retryRequested(Delivery next) {
    return new Transition(next, EventType.RETRY_REQUESTED, AdmissionPolicy.Source.SLOW);
  }
}
