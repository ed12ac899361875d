package postrider.core.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Base64;
import java.util.random.RandomGenerator;
import postrider.core.Bytes;

/** The secret that an endpoint shares with its receiver, and the signature made with it. */
public record SigningSecret(String text) {
  private static final String PREFIX = "whsec_";

  public static SigningSecret random(RandomGenerator random) {
    return new SigningSecret(PREFIX + Bytes.base64Url(Bytes.random(random, 32)));
  }

  /** Enough to tell two secrets apart. */
  public String prefix() {
    return text.substring(0, 12);
  }

  /** The signature header's value. The key is the secret's decoded bytes, not its text. */
  public String sign(Instant now, byte[] body) {
    long t = now.getEpochSecond();
    byte[] key = Base64.getUrlDecoder().decode(text.substring(PREFIX.length()));
    return "t=" + t + ",v1=" + Bytes.base64Url(Bytes.hmac(key, (t + ".").getBytes(UTF_8), body));
  }

  @Override
  public String toString() {
    return "SigningSecret[hidden]";
  }
}
