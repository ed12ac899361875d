package postrider.core.destination;

import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Times;

/** An endpoint's own certificate, key and authority, each as PEM. */
public record ClientTls(
    @Nullable String clientCertificate, @Nullable String clientKey, @Nullable String trustedCa) {
  public static final ClientTls NONE = new ClientTls(null, null, null);
  private static final int MAX_CHARACTERS = 8192;

  /**
   * Validates the values as they were pasted, and normalises them: the chain starts with its leaf,
   * and the key is PKCS#8.
   */
  public ClientTls checked(Instant now) {
    fields().forEach((name, value) -> Text.sized("tls." + name, value, MAX_CHARACTERS));
    if ((clientCertificate == null) != (clientKey == null)) {
      throw Refusal.field(
          "tls.clientCertificate", "and 'tls.clientKey' go together: give both, or neither.");
    }
    String roots = trustedCa == null ? null : Pem.of(Pem.certificates("tls.trustedCa", trustedCa));
    if (clientCertificate == null || clientKey == null) {
      return new ClientTls(null, null, roots);
    }
    var rest = new ArrayList<>(Pem.certificates("tls.clientCertificate", clientCertificate));
    String mismatch =
        "is damaged, or does not belong to 'tls.clientCertificate'. It must be that certificate's RSA, EC or Ed25519 key.";
    X509Certificate leaf =
        rest.stream()
            .filter(one -> Pem.key(clientKey, one).isPresent())
            .findFirst()
            .orElseThrow(() -> Refusal.field("tls.clientKey", mismatch));
    Instant expiry = leaf.getNotAfter().toInstant();
    if (expiry.isBefore(now)) {
      throw Refusal.field("tls.clientCertificate", "expired on " + Times.format(expiry) + ".");
    }
    var chain = new ArrayList<X509Certificate>();
    for (Optional<X509Certificate> next = Optional.of(leaf); next.isPresent(); ) {
      X509Certificate last = next.get();
      chain.add(last);
      rest.removeIf(last::equals);
      next =
          rest.stream()
              .filter(one -> one.getSubjectX500Principal().equals(last.getIssuerX500Principal()))
              .findFirst();
    }
    return new ClientTls(Pem.of(chain), Pem.of(Pem.key(clientKey, leaf).orElseThrow()), roots);
  }

  /** The fields that are set, by their names in the API. */
  public Map<String, String> fields() {
    var all = new LinkedHashMap<String, String>();
    all.compute("clientCertificate", (name, none) -> clientCertificate);
    all.compute("clientKey", (name, none) -> clientKey);
    all.compute("trustedCa", (name, none) -> trustedCa);
    return all;
  }

  @Override
  public String toString() {
    return "ClientTls[hidden]";
  }
}
