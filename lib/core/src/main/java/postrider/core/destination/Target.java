package postrider.core.destination;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import postrider.core.Bytes;

/**
 * Where an endpoint's deliveries go.
 *
 * @param kind as the API names it
 * @param address a URL or an ARN as its owner gave it, or empty. It can contain a token
 * @param settings the rest, which only the kind's own code understands
 */
public record Target(String kind, String address, Map<String, String> settings) {
  public static final String HTTP = "http";
  public static final String PULL = "pull";

  public static Target http(String url) {
    return new Target(HTTP, url, Map.of());
  }

  /** Refuses a URL that cannot be registered. */
  public static Target http(String url, HttpHosts httpHosts) {
    HttpUrl.parse(url, httpHosts);
    return http(url);
  }

  /** The owner pulls the deliveries, with a token of which only the hash is stored. */
  public static Target pull(String tokenSecret) {
    return new Target(PULL, "", Map.of("tokenHash", Bytes.hash(tokenSecret)));
  }

  public boolean isHttp() {
    return kind.equals(HTTP);
  }

  public boolean isPull() {
    return kind.equals(PULL);
  }

  public boolean acceptsPullToken(String secret) {
    return isPull() && Bytes.sameSecret(Bytes.hash(secret), setting("tokenHash"));
  }

  public String setting(String name) {
    return requireNonNull(settings.get(name), name);
  }

  /** Whether the endpoint's credentials may be kept when its target changes between these two. */
  public boolean isSameServerAs(Target other) {
    return !isHttp()
        || equals(other)
        || HttpUrl.of(address).isSameServerAs(HttpUrl.of(other.address));
  }

  /** A hash of the address. Attempts store this, because an address can be long and secret. */
  public String digest() {
    return Bytes.hash(address).substring(0, 16);
  }

  @Override
  public String toString() {
    return "Target[" + kind + " " + digest() + "]";
  }
}
