package postrider.core.id;

import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import postrider.core.Bytes;

/** An endpoint's id: {@code ep_} and 16 hex digits. */
public record EndpointId(String digits) {
  private static final Pattern VALID = Pattern.compile("ep_[0-9a-f]{16}");

  public static Optional<EndpointId> parse(String text) {
    return Optional.of(text)
        .filter(VALID.asMatchPredicate())
        .map(id -> new EndpointId(id.substring(3)));
  }

  public static EndpointId random(RandomGenerator random) {
    return new EndpointId(Bytes.randomHex(random, 16));
  }

  @Override
  public String toString() {
    return "ep_" + digits;
  }
}
