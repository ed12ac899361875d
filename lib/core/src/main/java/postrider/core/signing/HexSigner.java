package postrider.core.signing;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import postrider.core.id.EventId;

/** Signs the time and the body, and writes the signature in hex. */
final class HexSigner implements Signer {

  @Override
  public Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body) {
    String time = Long.toString(now.getEpochSecond());
    byte[] digest = secretFormat().hmac(secrets.get(0), time + ".", body);
    String signature = "sha256=" + HexFormat.of().formatHex(digest);
    return Map.ofEntries(
        Map.entry("X-Webhook-Id", event.value()),
        Map.entry("X-Webhook-Timestamp", time),
        Map.entry("X-Webhook-Signature", signature));
  }
}
