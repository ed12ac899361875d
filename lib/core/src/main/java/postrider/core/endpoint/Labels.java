package postrider.core.endpoint;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.project.Metadata;

/**
 * What an owner identifies an endpoint by, apart from its name.
 *
 * @param alias unique in the project, and accepted wherever the id is
 */
public record Labels(@Nullable String alias, Metadata metadata, @Nullable SvixTraits svix) {
  public static final Labels NONE = new Labels(null, Metadata.NONE, null);
  public static final String ALIAS_PATTERN = "^(?!\\.+$|ep_[0-9a-f]{16}$)[A-Za-z0-9_:.-]{1,256}$";
  private static final Pattern ALIAS = Pattern.compile(ALIAS_PATTERN);
  private static final String ALIAS_RULE =
      "1 to 256 of the characters A-Z, a-z, 0-9, '_', ':', '.' and '-', but not dots alone, nor shaped like an endpoint's id";

  public Labels {
    if (alias != null) {
      Text.matching("alias", alias, ALIAS, ALIAS_RULE);
    }
  }

  public static boolean isAlias(String text) {
    return ALIAS.matcher(text).matches();
  }

  /** The names by which the endpoint can be looked up, besides its id. */
  public List<String> names() {
    return Stream.concat(
            Stream.ofNullable(alias), Stream.ofNullable(svix == null ? null : svix.formerId()))
        .distinct()
        .toList();
  }
}
