package postrider.runtime.settings;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.destination.Pem;

/** The trusted certificate authorities: the JDK's, and those in {@code POSTRIDER_TRUSTED_CA}. */
public record TrustedRoots(List<X509Certificate> extra) {
  public static final String VARIABLE = "POSTRIDER_TRUSTED_CA";

  static TrustedRoots from(Variables variables) {
    try {
      return new TrustedRoots(
          variables.get(VARIABLE).map(text -> Pem.certificates("", text)).orElse(List.of()));
    } catch (Refusal e) {
      throw new BadSetting(VARIABLE, e.detail().replaceAll("^'' |\\.$", ""));
    }
  }

  public X509TrustManager trustManager() {
    try {
      X509TrustManager standard = trusting(null);
      if (extra.isEmpty()) {
        return standard;
      }
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      for (X509Certificate root :
          Stream.concat(Stream.of(standard.getAcceptedIssuers()), extra.stream()).toList()) {
        roots.setCertificateEntry("root-" + roots.size(), root);
      }
      return trusting(roots);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A client's TLS context that leaves the validation of certificates to {@code trust}. */
  public static SSLContext context(X509TrustManager trust, KeyManager... keys) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, new TrustManager[] {trust}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static X509TrustManager trusting(@Nullable KeyStore roots)
      throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(roots);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }
}
