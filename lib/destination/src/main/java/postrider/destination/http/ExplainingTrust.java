package postrider.destination.http;

import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertPathValidatorException.BasicReason;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import javax.net.ssl.X509TrustManager;
import postrider.core.Times;

/** Lets the JDK check a certificate chain, and says in plain words why one was refused. */
record ExplainingTrust(X509TrustManager delegate) implements X509TrustManager {
  /** Its message is ours, and quotes nothing but dates from the certificate. */
  static final class Untrusted extends CertificateException {
    Untrusted(String detail, CertificateException cause) {
      super(detail, cause);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    try {
      delegate.checkServerTrusted(chain, authType);
    } catch (CertificateException e) {
      throw new Untrusted(explain(chain, e), e);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    delegate.checkClientTrusted(chain, authType);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return delegate.getAcceptedIssuers();
  }

  private static String explain(X509Certificate[] chain, CertificateException refusal) {
    for (int i = 0; i < chain.length; i++) {
      String which = i == 0 ? "The certificate" : "An intermediate certificate";
      try {
        chain[i].checkValidity();
      } catch (CertificateExpiredException e) {
        Instant end = chain[i].getNotAfter().toInstant();
        return which + " expired on " + Times.format(end) + ". Renew it.";
      } catch (CertificateNotYetValidException e) {
        Instant start = chain[i].getNotBefore().toInstant();
        return which + " is not valid until " + Times.format(start) + ".";
      }
    }
    if (Failures.find(refusal, CertPathValidatorException.class)
        .filter(e -> e.getReason() == BasicReason.ALGORITHM_CONSTRAINED)
        .isPresent()) {
      return "The certificate uses a key or signature that is too weak. Have a new one issued.";
    }
    if (Failures.find(refusal, CertPathBuilderException.class).isEmpty()) {
      return "The certificate or its chain is not valid for a TLS server. Have a new one issued.";
    }
    X509Certificate top = chain[chain.length - 1];
    if (top.getIssuerX500Principal().equals(top.getSubjectX500Principal())) {
      return (chain.length == 1
              ? "The certificate is self-signed."
              : "The certificate's root is not trusted.")
          + " Use one from a public certificate authority, or give the endpoint its root as tls.trustedCa.";
    }
    return "The certificate does not lead to a trusted root. An intermediate certificate is probably missing: have the server send the full chain.";
  }
}
