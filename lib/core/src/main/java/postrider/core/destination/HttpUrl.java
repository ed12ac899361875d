package postrider.core.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * An endpoint's URL, parsed for sending. {@link java.net.URI} will not do: it refuses host names
 * and queries that real receivers have.
 *
 * @param host in ASCII and lower case; an IPv6 address has no brackets
 * @param port -1 for the scheme's default
 * @param target the path and query as registered, with only non-ASCII characters percent-encoded
 */
public record HttpUrl(boolean tls, String host, int port, String target) {
  private static final Pattern URL = Pattern.compile("(?i:(https?))://([^/?]*)(.*)");
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:\\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)]|([^:\\[\\]]+))(?::(\\d{0,5}))?");
  private static final Pattern NAME =
      Pattern.compile("(?=.{1,253}$)[a-z0-9_-]+(\\.[a-z0-9_-]+)*\\.?");
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}]");
  private static final Pattern BROKEN_ESCAPE = Pattern.compile("%(?![0-9A-Fa-f]{2})");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\p{ASCII}]+");

  public static HttpUrl parse(String url, HttpHosts httpHosts) {
    HttpUrl destination = of(url);
    if (!destination.tls && !httpHosts.has(destination.host)) {
      throw invalid(httpHosts.rule());
    }
    return destination;
  }

  /** Checks the URL's shape only, and accepts {@code http://} for any host. */
  public static HttpUrl of(String url) {
    if (INVISIBLE.matcher(Text.sized("url", url, 2048)).find()) {
      throw invalid("must not have whitespace or invisible characters in or around it");
    }
    if (url.contains("#")) {
      throw invalid("must not have a fragment ('#')");
    }
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw invalid("must be an absolute URL that starts with https://");
    }
    if (parts.group(2).contains("@")) {
      throw invalid("must not have a user or password");
    }
    Matcher authority = AUTHORITY.matcher(parts.group(2));
    if (!authority.matches()) {
      throw invalid("must have a valid host and port after https://");
    }
    boolean tls = parts.group(1).equalsIgnoreCase("https");
    String host = authority.group(1) != null ? ipv6(authority.group(1)) : name(authority.group(2));
    return new HttpUrl(tls, host, port(authority.group(3)), target(parts.group(3)));
  }

  boolean isSameServerAs(HttpUrl other) {
    return tls == other.tls && host.equals(other.host) && effectivePort() == other.effectivePort();
  }

  public int effectivePort() {
    int standard = tls ? 443 : 80;
    return port == -1 ? standard : port;
  }

  private static String ipv6(String address) {
    try {
      String host = new URI("//[" + address + "]").parseServerAuthority().getHost();
      return host.replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT);
    } catch (URISyntaxException | NumberFormatException e) {
      // The JDK throws the second for an IPv4 part that overflows an int.
      throw invalid("has a host in brackets that is not an IPv6 address");
    }
  }

  private static String name(String name) {
    // The JDK follows IDNA 2003 and browsers IDNA 2008, which read these letters differently.
    if (name.toLowerCase(Locale.ROOT).chars().anyMatch(c -> c == 'ß' || c == 'ς')) {
      throw invalid(
          "has a host with 'ß' or 'ς', which is ambiguous: write the host in its xn-- form");
    }
    try {
      String ascii = IDN.toASCII(name, IDN.ALLOW_UNASSIGNED).toLowerCase(Locale.ROOT);
      if (NAME.matcher(ascii).matches()) {
        return ascii;
      }
      throw invalid("must have a valid host name");
    } catch (IllegalArgumentException e) {
      throw invalid("must have a valid host name, each part of 1 to 63 characters");
    }
  }

  private static int port(@Nullable String digits) {
    int port = digits == null || digits.isEmpty() ? -1 : Integer.parseInt(digits);
    if (port == 0 || port > 65_535) {
      throw invalid("must have a port from 1 to 65535");
    }
    return port;
  }

  private static String target(String rest) {
    if (BROKEN_ESCAPE.matcher(rest).find()) {
      throw invalid("has a '%' that two hex digits do not follow: write it as %25");
    }
    return NOT_ASCII
        .matcher(rest.startsWith("/") ? rest : "/" + rest)
        .replaceAll(run -> URLEncoder.encode(run.group(), UTF_8));
  }

  private static Refusal invalid(String rule) {
    return Refusal.field("url", rule + ".");
  }

  /** Leaves out the path and query, which can hold a token. */
  @Override
  public String toString() {
    return "HttpUrl[" + host + "]";
  }
}
