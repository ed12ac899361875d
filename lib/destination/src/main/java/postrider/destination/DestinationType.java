package postrider.destination;

import java.util.Map;
import java.util.Optional;
import postrider.core.delivery.SignedPayload;
import postrider.core.destination.Target;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;

/** One kind of destination. To add a kind, add a bean of this type in a package of its own. */
public interface DestinationType {
  /** Its name in the API and in storage. */
  String kind();

  /**
   * Whether this kind accepts a request field. It is asked about url, target, headers, oauth2, tls,
   * captureResponseBody and circuitBreaker.
   */
  boolean takes(String field);

  /**
   * Reads the target of a new endpoint, or the change of one.
   *
   * @param current empty for a new endpoint
   * @param random 40 random hex digits, for a new target that needs a secret of its own
   */
  Target read(
      PatchField<String> url, PatchField<Fields> target, Optional<Target> current, String random);

  /** Refuses a new or changed target that must not be used. It may call the destination. */
  default void verify(Target target) {}

  /** What the API shows as the endpoint's {@code target}. */
  default Optional<Map<String, String>> show(Target target) {
    return Optional.empty();
  }

  /**
   * Makes one attempt. The destination's failure is returned, or thrown as {@link
   * SignedPayload.Undeliverable}. Any other exception is a fault of ours.
   */
  Reply send(Outgoing outgoing);
}
