package postrider.core.signing;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import postrider.core.id.EventId;

/**
 * Standard Webhooks: every secret signs the id, the time and the body. Svix differs only in its
 * headers' names and its longest key.
 *
 * @param namePrefix what the headers' names start with
 */
record StandardSigner(String namePrefix, int maxKeyBytes) implements Signer {
  @Override
  public SecretFormat secretFormat() {
    String rule = "the padded standard base64 of 24 to " + maxKeyBytes + " bytes";
    return SecretFormat.encoded(rule, Base64.getEncoder(), Base64.getDecoder(), 24, maxKeyBytes);
  }

  @Override
  public Map<String, String> sign(
      List<SigningSecret> secrets, String headerPrefix, EventId event, Instant now, byte[] body) {
    // Standard Webhooks forbids a dot here, since dots separate the parts of the signed text.
    // No id holds a '%', so two ids never come out the same.
    String id = event.value().replace(".", "%2E");
    String time = Long.toString(now.getEpochSecond());
    String signatures =
        secrets.stream()
            .map(secret -> secretFormat().hmac(secret, id + "." + time + ".", body))
            .map(digest -> "v1," + Base64.getEncoder().encodeToString(digest))
            .collect(Collectors.joining(" "));
    return Map.ofEntries(
        Map.entry(namePrefix + "-id", id),
        Map.entry(namePrefix + "-timestamp", time),
        Map.entry(namePrefix + "-signature", signatures));
  }
}
