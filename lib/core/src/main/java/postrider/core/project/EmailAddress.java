package postrider.core.project;

import java.util.regex.Pattern;
import postrider.core.Text;

/** One address with no name, so that nothing in it can add a recipient or a header. */
public record EmailAddress(String value) {
  private static final String ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
  private static final Pattern VALID =
      Pattern.compile(
          "(?=.{3,254}$)" + ATOM + "(\\." + ATOM + ")*@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+");

  public static EmailAddress of(String field, String text) {
    String rule = "one address in ASCII with no name, such as ops@example.com";
    return new EmailAddress(Text.matching(field, text.strip(), VALID, rule));
  }
}
