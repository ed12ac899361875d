package postrider.core.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;

/** How the scheme {@code body} writes its signature, which covers the body alone. */
public record BodySignature(String header, String prefix, Encoding encoding) {
  public static final BodySignature DEFAULT =
      new BodySignature("X-Webhook-Signature", "", Encoding.HEX);

  /** How the digest is encoded. */
  public enum Encoding {
    HEX,
    BASE64
  }

  public static BodySignature checked(
      String header, String prefix, Encoding encoding, String ourPrefix) {
    if (!ExtraHeaders.isFree(header, ourPrefix)
        && !header.matches("(?i)(webhook|x-webhook)-signature")) {
      throw Refusal.invalid(
          "'signatureHeader' must be a header's name that the sender does not set itself; it is "
              + Text.quoted(header)
              + ".");
    }
    return new BodySignature(
        header,
        Text.matching(
            "signaturePrefix",
            prefix,
            Pattern.compile("(?! )[ -~]{0,64}"),
            "up to 64 printable ASCII characters, such as sha256="),
        encoding);
  }

  Map<String, String> sign(SigningSecret secret, byte[] body) {
    byte[] digest = Bytes.hmac(secret.text().getBytes(UTF_8), body);
    return Map.of(
        header,
        prefix
            + (encoding == Encoding.HEX
                ? HexFormat.of().formatHex(digest)
                : Base64.getEncoder().encodeToString(digest)));
  }
}
