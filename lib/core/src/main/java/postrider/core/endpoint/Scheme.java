package postrider.core.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.event.EventId;

/**
 * How requests are signed. All but the first match other webhook senders, so that their receivers
 * need no change.
 */
public enum Scheme {
  TIMESTAMPED("'whsec_' and the 43 base64url characters of 32 bytes"),
  STANDARD("'whsec_' and the padded standard base64 of 24 to 64 bytes"),
  SVIX("'whsec_' and the padded standard base64 of 24 to 75 bytes"),
  HEX("16 to 256 printable ASCII characters"),
  BODY("16 to 256 printable ASCII characters");

  private static final String WHSEC = "whsec_";

  private final String secretRule;

  Scheme(String secretRule) {
    this.secretRule = secretRule;
  }

  public SigningSecret generate(RandomGenerator random) {
    return new SigningSecret(encode(Bytes.random(random, 32)));
  }

  /** Accepts a secret that receivers already have. */
  public SigningSecret imported(String text) {
    if (!isValid(text)) {
      throw Refusal.invalid(
          "'signingSecret' must be "
              + secretRule
              + ", since 'signatureScheme' is "
              + Text.code(this)
              + ".");
    }
    return new SigningSecret(text);
  }

  /**
   * The headers that carry the signature.
   *
   * @param secrets the current secret, then any others that sign
   */
  public Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body) {
    String t = Long.toString(now.getEpochSecond());
    return switch (this) {
      case TIMESTAMPED ->
          Map.of(
              headerPrefix + "-Signature",
              "t=" + t + ",v1=" + Bytes.base64Url(digest(secrets.get(0), t, body)));
      case BODY -> BodySignature.DEFAULT.sign(secrets.get(0), body);
      case HEX ->
          headers(
              "X-Webhook-Id X-Webhook-Timestamp X-Webhook-Signature",
              event.value(),
              t,
              "sha256=" + HexFormat.of().formatHex(digest(secrets.get(0), t, body)));
      case STANDARD, SVIX -> {
        // Standard Webhooks forbids a dot here, since dots separate the parts of the signed text.
        // No id holds a '%', so two ids never come out the same.
        String id = event.value().replace(".", "%2E");
        yield headers(
            this == SVIX
                ? "svix-id svix-timestamp svix-signature"
                : "webhook-id webhook-timestamp webhook-signature",
            id,
            t,
            secrets.stream()
                .map(
                    secret ->
                        "v1,"
                            + Base64.getEncoder()
                                .encodeToString(digest(secret, id + "." + t, body)))
                .collect(Collectors.joining(" ")));
      }
    };
  }

  private static Map<String, String> headers(String names, String id, String t, String signature) {
    String[] name = names.split(" ", -1);
    return Map.of(name[0], id, name[1], t, name[2], signature);
  }

  private byte[] digest(SigningSecret secret, String prefix, byte[] body) {
    return Bytes.hmac(key(secret.text()), (prefix + ".").getBytes(UTF_8), body);
  }

  /** The key is the secret's decoded bytes, except under the hex scheme, where it is the text. */
  private byte[] key(String text) {
    if (this == HEX) {
      return text.getBytes(UTF_8);
    }
    return (this == TIMESTAMPED ? Base64.getUrlDecoder() : Base64.getDecoder())
        .decode(text.substring(WHSEC.length()));
  }

  private String encode(byte[] key) {
    return WHSEC
        + (this == STANDARD || this == SVIX
            ? Base64.getEncoder().encodeToString(key)
            : Bytes.base64Url(key));
  }

  private boolean isValid(String text) {
    if (this == HEX || this == BODY) {
      return text.matches("[ -~]{16,256}");
    }
    try {
      byte[] key = text.startsWith(WHSEC) ? key(text) : new byte[0];
      return encode(key).equals(text)
          && (this == TIMESTAMPED
              ? key.length == 32
              : key.length >= 24 && key.length <= (this == SVIX ? 75 : 64));
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
