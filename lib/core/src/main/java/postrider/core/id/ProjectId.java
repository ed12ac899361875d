package postrider.core.id;

import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Text;

/**
 * A tenant's id. It never holds {@code #}, which separates the parts of a stored key, and is never
 * dots alone, which clients take out of a path.
 */
public record ProjectId(String value) {
  public static final String PATTERN = "^(?!\\.+$)[A-Za-z0-9_.-]{1,256}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);
  private static final String RULE =
      "1 to 256 of the characters A-Z, a-z, 0-9, '_', '.' and '-', but not dots alone";

  public ProjectId {
    Text.matching("id", value, VALID, RULE);
  }

  public static ProjectId of(String field, String text) {
    return new ProjectId(Text.matching(field, text, VALID, RULE));
  }

  public static Optional<ProjectId> parse(String text) {
    return Optional.of(text).filter(VALID.asMatchPredicate()).map(ProjectId::new);
  }

  public static ProjectId random(RandomGenerator random) {
    return new ProjectId("prj_" + Bytes.randomHex(random, 20));
  }

  @Override
  public String toString() {
    return value;
  }

  public boolean isGenerated() {
    return value.matches("prj_[0-9a-f]{20}");
  }
}
