package postrider.core.signing;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import postrider.core.id.EventId;

/** Signs requests by one {@link Scheme}. */
public interface Signer {
  /** Unless a scheme says otherwise, the secret's text is the key. */
  default SecretFormat secretFormat() {
    return SecretFormat.TEXT;
  }

  /**
   * The headers that carry the signature.
   *
   * @param secrets the current secret, then any others that sign
   */
  Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body);

  /** Whether the signature covers a time. One that does not is valid for ever. */
  default boolean signsTime() {
    return true;
  }

  /** The signature's header, if the endpoint names it. Other signers use reserved names. */
  default Optional<String> customHeader() {
    return Optional.empty();
  }

  /** Whether this one of a signed request's headers holds the signature. */
  default boolean isSignatureHeader(String name) {
    return customHeader().map(name::equals).orElseGet(() -> name.matches("(?i).*-signature"));
  }
}
