package postrider.core.project;

import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.Bytes;

/** A backend's credential, as it is kept: its hash, never its text. */
public record ApiKey(String id, String name, Rights rights, String hash, Instant createdAt) {
  private static final Pattern ID = Pattern.compile("key_[0-9a-f]{16}");
  private static final Pattern TEXT = Pattern.compile("prk_([0-9a-f]{16})_[A-Za-z0-9_-]{43}");

  /** Generates a new key's text. It contains the key's id, so that one read finds the key. */
  public static String generate(RandomGenerator random) {
    return "prk_" + Bytes.randomHex(random, 16) + "_" + Bytes.base64Url(Bytes.random(random, 32));
  }

  public static ApiKey of(String text, String name, Rights rights, Instant now) {
    return new ApiKey(idOf(text).orElseThrow(), name, rights, Bytes.hash(text), now);
  }

  /** The id in a credential, if it has the form of an API key. */
  public static Optional<String> idOf(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches() ? Optional.of("key_" + parts.group(1)) : Optional.empty();
  }

  public static boolean isId(String text) {
    return ID.matcher(text).matches();
  }

  public boolean matches(String text) {
    return Bytes.sameSecret(Bytes.hash(text), hash);
  }

  /** The start of its text, which is no secret. */
  public String prefix() {
    return id.replace("key_", "prk_");
  }
}
