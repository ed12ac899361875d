package postrider.core.project;

import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;

/**
 * How the console looks, and which web pages may embed it.
 *
 * @param logo a PNG, as a {@code data:} URL
 * @param origins in the form that browsers send
 */
public record Portal(
    @Nullable String name, @Nullable String color, @Nullable String logo, List<String> origins) {
  public static final Portal NONE = new Portal(null, null, null, List.of());
  public static final int MAX_ORIGINS = 20;
  private static final int MAX_LOGO_BYTES = 65_536;
  private static final String PNG_URL = "data:image/png;base64,";
  private static final Pattern COLOR = Pattern.compile("#([0-9a-f]{3}){1,2}");

  public static List<String> checkedOrigins(List<String> given) {
    return given.stream().map(Portal::origin).distinct().toList();
  }

  public static String checkedColor(String text) {
    String hex =
        Text.matching(
            "color", text.strip().toLowerCase(Locale.ROOT), COLOR, "a hex colour such as #0a66c2");
    return hex.length() == 4 ? hex.replaceAll("\\w", "$0$0") : hex;
  }

  public static String checkedLogo(String url) {
    byte[] png;
    try {
      png =
          Base64.getMimeDecoder()
              .decode(url.startsWith(PNG_URL) ? url.substring(PNG_URL.length()) : "");
    } catch (IllegalArgumentException e) {
      png = new byte[0];
    }
    if (!Png.begins(png)) {
      throw Refusal.field("logo", "must be " + PNG_URL + " and a PNG file in base64.");
    }
    if (png.length > MAX_LOGO_BYTES) {
      throw Refusal.field(
          "logo", "may be a file of " + MAX_LOGO_BYTES + " bytes; it has " + png.length + ".");
    }
    if (!Png.isWhole(png)) {
      throw Refusal.field("logo", "is a damaged or incomplete PNG file. Export the picture again.");
    }
    return PNG_URL + Base64.getEncoder().encodeToString(png);
  }

  private static String origin(String text) {
    String rule =
        "must be such as https://app.example.com, with no path or wildcard, and http:// only for localhost";
    var wrong = Refusal.field("origins", rule + "; it has " + Text.quoted(text) + ".");
    HttpUrl origin;
    try {
      origin = HttpUrl.parse(text.strip(), HttpHosts.LOOPBACK);
    } catch (Refusal e) {
      throw wrong;
    }
    if (!origin.target().equals("/")) {
      throw wrong;
    }
    return (origin.tls() ? "https://" : "http://")
        + (origin.host().contains(":") ? "[" + origin.host() + "]" : origin.host())
        + (origin.effectivePort() == (origin.tls() ? 443 : 80) ? "" : ":" + origin.port());
  }
}
