package postrider.core.signing;

import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.id.EventId;

/** Signs the body alone. The endpoint chooses the header, and how the signature is written. */
public record BodySigner(String header, String prefix, Encoding encoding) implements Signer {
  public static final BodySigner DEFAULT = new BodySigner("X-Webhook-Signature", "", Encoding.HEX);

  /** How the digest is encoded. */
  public enum Encoding {
    HEX,
    BASE64
  }

  /** {@code isFree} says whether the sender leaves a header to the endpoint. */
  public static BodySigner checked(
      String header, String prefix, Encoding encoding, Predicate<String> isFree) {
    if (!isFree.test(header) && !header.matches("(?i)(webhook|x-webhook)-signature")) {
      String rule = "must be a header's name that the sender does not set itself";
      throw Refusal.field("signatureHeader", rule + "; it is " + Text.quoted(header) + ".");
    }
    String rule = "up to 64 printable ASCII characters, such as sha256=";
    Text.matching("signaturePrefix", prefix, Pattern.compile("(?! )[ -~]{0,64}"), rule);
    return new BodySigner(header, prefix, encoding);
  }

  @Override
  public boolean signsTime() {
    return false;
  }

  @Override
  public Optional<String> customHeader() {
    return Optional.of(header);
  }

  @Override
  public Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body) {
    byte[] digest = secretFormat().hmac(secrets.get(0), "", body);
    String signature =
        encoding == Encoding.HEX
            ? HexFormat.of().formatHex(digest)
            : Base64.getEncoder().encodeToString(digest);
    return Map.of(header, prefix + signature);
  }
}
