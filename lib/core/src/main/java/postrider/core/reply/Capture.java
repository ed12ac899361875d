package postrider.core.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import java.util.List;
import postrider.core.destination.ExtraHeaders;
import postrider.core.endpoint.EndpointWithSecrets;

/** How much to keep of a reply's body, and the secrets to mask in it. */
public record Capture(int maxBytes, List<String> secrets) {
  public static final Capture NONE = new Capture(0, List.of());

  public static final int DEFAULT_BYTES = 4096;

  /** This is enough to recognise an escaped secret that begins just before the limit. */
  private static final int LOOK_AHEAD = 1024;

  /**
   * Bytes that are not UTF-8 become U+FFFD.
   *
   * @param whole whether the body ends with these bytes
   */
  public String of(byte[] received, boolean whole) {
    String kept = start(received, maxBytes);
    int searched = maxBytes + LOOK_AHEAD;
    BitSet hidden =
        SecretFinder.find(secrets, start(received, searched), !whole && received.length < searched);
    var masked = new StringBuilder();
    for (int i = 0; i < kept.length(); i++) {
      if (!hidden.get(i)) {
        masked.append(kept.charAt(i));
      } else if (i == 0 || !hidden.get(i - 1)) {
        masked.append(ExtraHeaders.MASK);
      }
    }
    // A mask can be longer than what it hides.
    return masked.length() > kept.length()
        ? start(masked.toString().getBytes(UTF_8), maxBytes)
        : masked.toString();
  }

  /** Masks a reply that was stored unmasked. It may have been truncated, so that is assumed. */
  public static String masked(String stored, EndpointWithSecrets from) {
    byte[] bytes = stored.getBytes(UTF_8);
    return new Capture(
            Math.max(DEFAULT_BYTES, bytes.length), RequestSecrets.afterwards(from, stored))
        .of(bytes, false);
  }

  private static String start(byte[] bytes, int max) {
    return new String(bytes, 0, Math.min(bytes.length, max), UTF_8);
  }

  @Override
  public String toString() {
    return "Capture[" + maxBytes + "]";
  }
}
