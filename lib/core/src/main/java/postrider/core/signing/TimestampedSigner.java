package postrider.core.signing;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import postrider.core.Bytes;
import postrider.core.id.EventId;

/** Our own scheme: one header holds the time, and a signature of the time and the body. */
final class TimestampedSigner implements Signer {
  private static final SecretFormat FORMAT =
      SecretFormat.encoded(
          "the 43 base64url characters of 32 bytes",
          Base64.getUrlEncoder().withoutPadding(),
          Base64.getUrlDecoder(),
          32,
          32);

  @Override
  public SecretFormat secretFormat() {
    return FORMAT;
  }

  @Override
  public Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body) {
    long time = now.getEpochSecond();
    byte[] digest = FORMAT.hmac(secrets.get(0), time + ".", body);
    return Map.of(headerPrefix + "-Signature", "t=" + time + ",v1=" + Bytes.base64Url(digest));
  }
}
