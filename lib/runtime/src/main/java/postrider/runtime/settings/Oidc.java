package postrider.runtime.settings;

import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;

/** The identity provider whose tokens are accepted as developer tokens. */
public record Oidc(String issuer, String audience) {
  private static final String ISSUER = "POSTRIDER_OIDC_ISSUER";
  private static final String AUDIENCE = "POSTRIDER_OIDC_AUDIENCE";

  static Optional<Oidc> from(Variables variables, HttpHosts httpHosts) {
    Optional<String> issuer = variables.get(ISSUER);
    Optional<String> audience = variables.get(AUDIENCE);
    if (issuer.isPresent() != audience.isPresent()) {
      throw new BadSetting(
          issuer.isPresent() ? AUDIENCE : ISSUER,
          "is not set: give both " + ISSUER + " and " + AUDIENCE + ", or neither");
    }
    try {
      issuer.ifPresent(url -> HttpUrl.parse(url, httpHosts));
    } catch (Refusal e) {
      throw new BadSetting(
          ISSUER, "must be the issuer's https:// URL, as in its tokens' iss claim");
    }
    return issuer.map(url -> new Oidc(url, audience.orElseThrow()));
  }
}
