package postrider.core.destination;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * The credentials that are presented to an endpoint's server. They are secret, and are never
 * carried over to another server.
 */
public record Identity(ExtraHeaders headers, OAuth oauth2, ClientTls tls) {
  public static final Identity NONE = new Identity(ExtraHeaders.NONE, OAuth.NONE, ClientTls.NONE);

  /** A change of credentials. An empty part keeps its current value. */
  public record Change(
      Optional<ExtraHeaders> headers, Optional<OAuth> oauth2, Optional<ClientTls> tls) {
    public static final Change NONE = of(Optional.empty());

    public static Change of(Optional<ExtraHeaders> headers) {
      return new Change(headers, Optional.empty(), Optional.empty());
    }
  }

  /** {@code signature} is the header that the endpoint has chosen for its signature, or empty. */
  public Identity changed(Change change, boolean sameServer, String signature) {
    if (change.tls().isEmpty()
        && !tls.equals(ClientTls.NONE)
        && change.oauth2().filter(this::changesTokenServer).isPresent()) {
      throw cannotFollow("tls", "oauth2.tokenUrl");
    }
    var next =
        new Identity(
            kept("headers", change.headers(), headers, sameServer || headers.values().isEmpty()),
            kept("oauth2", change.oauth2(), oauth2, sameServer || oauth2.equals(OAuth.NONE)),
            kept("tls", change.tls(), tls, sameServer || tls.equals(ClientTls.NONE)));

    if (!next.oauth2.equals(OAuth.NONE)
        && (next.headers.has("Authorization") || signature.equalsIgnoreCase("Authorization"))) {
      throw Refusal.field(
          "oauth2", "sets the header Authorization, so 'headers' and 'signatureHeader' must not.");
    }
    if (next.headers.has(signature)) {
      throw Refusal.field(
          "headers", "has " + Text.quoted(signature) + ", which carries the signature.");
    }
    return next;
  }

  /** Whether this still contains every secret of {@code other} that a receiver could quote. */
  public boolean includes(Identity other) {
    return headers.values().values().containsAll(other.headers.values().values())
        && (other.oauth2.equals(OAuth.NONE) || other.oauth2.equals(oauth2));
  }

  private boolean changesTokenServer(OAuth next) {
    return !next.equals(OAuth.NONE)
        && (oauth2.equals(OAuth.NONE)
            || !HttpUrl.of(next.tokenUrl()).isSameServerAs(HttpUrl.of(oauth2.tokenUrl())));
  }

  /** The names of the fields that are set, such as {@code oauth2.scope}. Values are never shown. */
  public List<String> fieldNames() {
    return Stream.concat(
            oauth2.fields().keySet().stream().map("oauth2."::concat),
            tls.fields().keySet().stream().map("tls."::concat))
        .toList();
  }

  private static <T> T kept(String field, Optional<T> given, T current, boolean mayStay) {
    if (given.isEmpty() && !mayStay) {
      throw cannotFollow(field, "url");
    }
    return given.orElse(current);
  }

  private static Refusal cannotFollow(String field, String address) {
    String text =
        "The values in '%1$s' never follow to another server. The new '%2$s' has another host or port, so give '%1$s' again, or clear it (with null).";
    return Refusal.invalid(text.formatted(field, address)).about(field);
  }
}
