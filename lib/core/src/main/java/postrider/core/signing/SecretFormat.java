package postrider.core.signing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.function.Function;
import java.util.function.Predicate;
import postrider.core.Bytes;

/**
 * What a signer's secrets look like.
 *
 * @param rule says what {@code isValid} accepts, for an error message
 * @param fromRandom makes a new secret of random bytes
 * @param toKey gives the key that a secret stands for
 */
public record SecretFormat(
    String rule,
    Predicate<String> isValid,
    Function<byte[], String> fromRandom,
    Function<String, byte[]> toKey) {
  private static final String WHSEC = "whsec_";

  /** The secret's text is itself the key. */
  static final SecretFormat TEXT =
      new SecretFormat(
          "16 to 256 printable ASCII characters",
          text -> text.matches("[ -~]{16,256}"),
          bytes -> WHSEC + Bytes.base64Url(bytes),
          text -> text.getBytes(UTF_8));

  /** The secret is {@code whsec_} and the encoded key, exactly as the encoder writes it. */
  static SecretFormat encoded(
      String rule, Base64.Encoder encoder, Base64.Decoder decoder, int minBytes, int maxBytes) {
    Function<byte[], String> toText = key -> WHSEC + encoder.encodeToString(key);
    Function<String, byte[]> toKey = text -> decoder.decode(text.substring(WHSEC.length()));
    Predicate<String> isValid =
        text -> {
          try {
            byte[] key = text.startsWith(WHSEC) ? toKey.apply(text) : new byte[0];
            return toText.apply(key).equals(text)
                && key.length >= minBytes
                && key.length <= maxBytes;
          } catch (IllegalArgumentException notBase64) {
            return false;
          }
        };
    return new SecretFormat("'" + WHSEC + "' and " + rule, isValid, toText, toKey);
  }

  /** HMAC-SHA256 of the text and then the body, under the secret's key. */
  byte[] hmac(SigningSecret secret, String text, byte[] body) {
    return Bytes.hmac(toKey.apply(secret.text()), text.getBytes(UTF_8), body);
  }
}
