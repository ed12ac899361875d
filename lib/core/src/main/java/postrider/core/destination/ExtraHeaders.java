package postrider.core.destination;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import postrider.core.Refusal;
import postrider.core.Text;

/** An endpoint's custom request headers, such as {@code Authorization}. The values are secret. */
public record ExtraHeaders(SortedMap<String, String> values) {
  public static final ExtraHeaders NONE = new ExtraHeaders(Collections.emptySortedMap());

  /** What the API shows in place of a value. */
  public static final String MASK = "********";

  private static final int MAX_HEADERS = 20;
  private static final int MAX_BYTES = 8192;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}");
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)host|user-agent|expect|content-(type|length|encoding)|(webhook|svix|x-webhook)-(id|timestamp|signature)"
              + "|connection|keep-alive|proxy-.*|te|trailers?|transfer-encoding|upgrade|http2-settings");

  public static ExtraHeaders checked(Map<String, String> given, String ourPrefix) {
    var values = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    for (String name : given.keySet()) {
      String value = requireNonNull(given.get(name));
      refuseIf(!NAME.matcher(name).matches(), name, "is not a valid header name");
      refuseIf(!isFree(name, ourPrefix), name, "the sender sets itself, or is hop-by-hop");
      refuseIf(!value.matches("[ -~]*"), name, "has a control or non-ASCII character in its value");
      refuseIf(value.strip().matches("\\*+"), name, "has a masked value: give the real one again");
      refuseIf(values.put(name, value.strip()) != null, name, "is given twice");
    }
    if (values.size() > MAX_HEADERS
        || values.entrySet().stream()
                .mapToInt(header -> header.getKey().length() + header.getValue().length())
                .sum()
            > MAX_BYTES) {
      throw Refusal.field(
          "headers", "may hold " + MAX_HEADERS + " headers and " + MAX_BYTES + " bytes in all.");
    }
    return new ExtraHeaders(values);
  }

  /** Whether this is a valid name that the sender does not set itself. */
  public static boolean isFree(String name, String ourPrefix) {
    return NAME.matcher(name).matches()
        && !RESERVED.matcher(name).matches()
        && !name.regionMatches(true, 0, ourPrefix + "-", 0, ourPrefix.length() + 1);
  }

  boolean has(String name) {
    return values.keySet().stream().anyMatch(name::equalsIgnoreCase);
  }

  private static void refuseIf(boolean wrong, String name, String why) {
    if (wrong) {
      throw Refusal.field("headers", "has " + Text.quoted(name) + ", which " + why + ".");
    }
  }

  @Override
  public String toString() {
    return "ExtraHeaders" + values.keySet();
  }
}
