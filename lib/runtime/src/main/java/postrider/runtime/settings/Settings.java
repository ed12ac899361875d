package postrider.runtime.settings;

import java.time.Duration;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.admission.Breaker;
import postrider.core.delivery.DeliveryPolicy;
import postrider.core.delivery.RetrySchedule;
import postrider.core.destination.HttpHosts;
import postrider.core.id.EventKey;
import postrider.core.project.EmailAddress;

/** What the functions are configured with. A variable that one class needs is read there. */
public record Settings(
    Mode mode,
    HttpHosts httpHosts,
    String headerPrefix,
    DeliveryPolicy delivery,
    int shards,
    TrustedRoots trustedRoots,
    Optional<Oidc> oidc,
    Breaker breaker,
    Duration failingAfter,
    boolean strictCatalog,
    Optional<EmailAddress> alertEmailFrom,
    int senders,
    int slowSenders,
    boolean awsDestinations) {
  public static Settings from(Variables variables) {
    Mode mode = Mode.from(variables);
    boolean deployed = mode == Mode.DEPLOYED;
    String prefix = variables.get("POSTRIDER_HEADER_PREFIX").orElse("BusinessMode");
    if (!prefix.matches("(?=.{1,64}$)[A-Za-z0-9]+(-[A-Za-z0-9]+)*")) {
      String rule = "must be up to 64 letters and digits, with '-' only between them";
      throw new BadSetting("POSTRIDER_HEADER_PREFIX", rule + "; it is " + Text.quoted(prefix));
    }
    var delivery =
        new DeliveryPolicy(
            new RetrySchedule(
                variables.durations("POSTRIDER_RETRY_SCHEDULE", "10s,1m,5m,30m,2h,8h,24h", "365d")),
            variables.duration("POSTRIDER_DELIVERY_TIMEOUT", "10s", "30s"),
            variables.duration("POSTRIDER_RETENTION", "30d", "3650d"),
            deployed ? Duration.ofMinutes(5) : Duration.ofSeconds(30));
    int shards = variables.integer("POSTRIDER_SHARDS", deployed ? 4 : 2, 1, EventKey.MAX_SHARDS);
    var breaker =
        new Breaker(
            variables.integer("POSTRIDER_SUSPEND_AFTER_FAILURES", 50, 1, 100_000),
            variables.duration("POSTRIDER_SUSPEND_AFTER", "24h", "365d"),
            variables.duration("POSTRIDER_PROBE_INTERVAL", "1h", "365d"));
    HttpHosts httpHosts = httpHosts(variables, mode == Mode.LOCAL);
    return new Settings(
        mode,
        httpHosts,
        prefix,
        delivery,
        shards,
        TrustedRoots.from(variables),
        Oidc.from(variables, httpHosts),
        breaker,
        variables.duration("POSTRIDER_FAILING_AFTER", "5m", "365d"),
        isNonDefault(variables, "POSTRIDER_CATALOG", "open", "strict"),
        variables.get("POSTRIDER_ALERT_EMAIL_FROM").map(Settings::sender),
        variables.integer("POSTRIDER_SENDER_CONCURRENCY", 300, 2, 1000),
        variables.integer("POSTRIDER_SLOW_SENDER_CONCURRENCY", 300, 2, 1000),
        isNonDefault(variables, "POSTRIDER_AWS_DESTINATIONS", "false", "true"));
  }

  /** How far behind its table an index may be without a job missing anything. */
  public Duration indexLag() {
    return Duration.ofSeconds(mode == Mode.DEPLOYED ? 60 : 10);
  }

  /**
   * The hosts that may use plain HTTP: loopback and the named ones if {@code local}, or else none.
   */
  public static HttpHosts httpHosts(Variables variables, boolean local) {
    String variable = "POSTRIDER_HTTP_HOSTS";
    var named = new HashSet<String>();
    for (String host : variables.list(variable, "")) {
      if (!local) {
        throw new BadSetting(variable, "works only under dev, and without --strict");
      }
      if (!host.matches("[\\w-]+(\\.[\\w-]+)*")) {
        String rule =
            "must be host names or IPv4 addresses separated by commas, with no scheme or port";
        throw new BadSetting(variable, rule + "; it has " + Text.quoted(host));
      }
      named.add(host.toLowerCase(Locale.ROOT));
    }
    return new HttpHosts(local, Set.copyOf(named));
  }

  private static boolean isNonDefault(
      Variables variables, String name, String defaultValue, String other) {
    String given = variables.get(name).orElse(defaultValue);
    if (!given.equalsIgnoreCase(defaultValue) && !given.equalsIgnoreCase(other)) {
      throw new BadSetting(
          name, "must be " + defaultValue + " or " + other + "; it is " + Text.quoted(given));
    }
    return given.equalsIgnoreCase(other);
  }

  private static EmailAddress sender(String text) {
    try {
      return EmailAddress.of("", text);
    } catch (Refusal e) {
      String rule = "must be one address with no name, such as webhooks@example.com";
      throw new BadSetting("POSTRIDER_ALERT_EMAIL_FROM", rule);
    }
  }
}
