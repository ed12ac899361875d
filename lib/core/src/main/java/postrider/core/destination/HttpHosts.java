package postrider.core.destination;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * The hosts that may be reached over {@code http://}. A deployed stack has none.
 *
 * @param named the allowed hosts other than loopback, in lower case
 */
public record HttpHosts(boolean loopback, Set<String> named) {
  public static final HttpHosts NONE = new HttpHosts(false, Set.of());
  public static final HttpHosts LOOPBACK = new HttpHosts(true, Set.of());

  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(.*\\.)?localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|::1");

  boolean has(String host) {
    return named.contains(host) || (loopback && LOOPBACK_HOST.matcher(host).matches());
  }

  String rule() {
    String others = named.isEmpty() ? "" : ", or is in POSTRIDER_HTTP_HOSTS";
    String unless = ", unless its host is localhost, 127.0.0.1 or [::1]" + others;
    return "must start with https://" + (loopback ? unless : "");
  }
}
