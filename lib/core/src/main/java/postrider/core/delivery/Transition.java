package postrider.core.delivery;

import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.event.EventType;

/**
 * A delivery's next state, with the side effects of saving it.
 *
 * @param serviceEvent the service event that is recorded with it
 * @param source the source of the message that is queued after the save; null if it needs none
 */
public record Transition(Delivery next, @Nullable EventType serviceEvent, @Nullable Source source) {
  /**
   * A failure records a service event, unless the endpoint was deleted or the delivery skipped. A
   * short wait gets a message on the slow queue, and a long wait gets none yet.
   */
  public static Transition to(Delivery next) {
    boolean queued = next.state() instanceof State.Scheduled scheduled && scheduled.hasMessage();
    ErrorCode cause = next.givenUpWith();
    boolean asked = cause == ErrorCode.ENDPOINT_DELETED || cause == ErrorCode.SKIPPED;
    boolean reported = next.status() == DeliveryStatus.FAILED && !asked;
    return new Transition(
        next, reported ? EventType.DELIVERY_FAILED : null, queued ? Source.SLOW : null);
  }

  /**
   * A transition that queues no message and records no service event. Use it for an unchanged
   * delivery, or for a claim, whose sender is already at work.
   */
  public static Transition quiet(Delivery next) {
    return new Transition(next, null, null);
  }

  public static Transition queued(Delivery next, Source source) {
    return new Transition(next, null, source);
  }

  /** An automatic skip records a service event, because nobody asked for it. */
  public static Transition failedWithServiceEvent(Delivery next) {
    return new Transition(next, EventType.DELIVERY_FAILED, null);
  }

  public static Transition retryRequested(Delivery next) {
    return new Transition(next, EventType.RETRY_REQUESTED, Source.SLOW);
  }
}
