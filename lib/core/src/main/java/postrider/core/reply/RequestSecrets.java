package postrider.core.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.delivery.SignedPayload;
import postrider.core.destination.OAuth;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Secrets;
import postrider.core.signing.Signer;

/** Collects the secrets that a receiver knows, and that a viewer of its replies must not learn. */
public final class RequestSecrets {
  private static final Pattern SCHEME = Pattern.compile("(?i)(bearer|basic|token|apikey) +(.+)");

  /** Matches a value in a cookie, or in an authorization header that has parameters. */
  private static final Pattern PARAMETER = Pattern.compile("=\"?([^\\s\",;=][^\\s\",;]*)");

  /** A signature is longer than the timestamp and the version in the same header. */
  private static final Pattern SIGNATURE = Pattern.compile("[\\w+/-]{32,}");

  private static final Pattern ANY_TOKEN =
      Pattern.compile("(?i)(?<=bearer )[\\w.~+/-]{8,}|[\\w.~+/-]{20,}");

  private RequestSecrets() {}

  private static List<String> withStored(Secrets secrets, List<String> others) {
    var all = new ArrayList<>(others);
    all.add(secrets.identity().oauth2().clientSecret());
    secrets.signing().forEach(one -> all.add(one.text().replaceFirst("^whsec_", "")));
    for (var header : secrets.headers().values().entrySet()) {
      if (!header.getKey().equalsIgnoreCase("Accept")) {
        all.addAll(inHeader(header.getValue()));
      }
    }

    return all;
  }

  /**
   * The secrets of a past request. Its OAuth token and its body signature, which never expires, are
   * no longer known, so anything in the reply that looks like one is treated as a secret.
   */
  static List<String> afterwards(EndpointWithSecrets to, String reply) {
    boolean unknown =
        !to.secrets().identity().oauth2().equals(OAuth.NONE)
            || !to.endpoint().options().signer().signsTime();
    return withStored(
        to.secrets(),
        unknown ? ANY_TOKEN.matcher(reply).results().map(MatchResult::group).toList() : List.of());
  }

  public static List<String> of(
      EndpointWithSecrets to, SignedPayload payload, List<String> tokens) {
    List<String> all = withStored(to.secrets(), tokens);
    // With the body, which a viewer can read, a signature is enough to send the request again.
    Signer signer = to.endpoint().options().signer();
    for (var header : payload.headers().entrySet()) {
      if (signer.isSignatureHeader(header.getKey())) {
        SIGNATURE.matcher(header.getValue()).results().forEach(found -> all.add(found.group()));
      }
    }

    return all;
  }

  /** A receiver often quotes only the part that it has parsed out. */
  private static List<String> inHeader(String value) {
    Matcher scheme = SCHEME.matcher(value);
    boolean hasScheme = scheme.matches();
    String credential = hasScheme ? scheme.group(2) : value;
    var parts = new ArrayList<>(List.of(credential));
    parts.add(credential.substring(credential.lastIndexOf(' ') + 1));
    PARAMETER.matcher(credential).results().forEach(found -> parts.add(found.group(1)));
    if (hasScheme && scheme.group(1).equalsIgnoreCase("basic")) {
      parts.addAll(userAndPassword(credential));
    }
    return parts;
  }

  /** Either the user or the password can be the secret. */
  private static List<String> userAndPassword(String encoded) {
    try {
      return List.of(new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2));
    } catch (IllegalArgumentException notBase64) {
      return List.of();
    }
  }
}
