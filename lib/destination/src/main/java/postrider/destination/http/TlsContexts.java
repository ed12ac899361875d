package postrider.destination.http;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;
import postrider.core.destination.ClientTls;
import postrider.core.destination.Pem;
import postrider.destination.AttemptContext;
import postrider.runtime.Caches;
import postrider.runtime.settings.TrustedRoots;

/**
 * A TLS context holds the sessions that can be resumed, so each endpoint with OAuth or TLS settings
 * has its own.
 */
final class TlsContexts {
  private static final int MAX_CONTEXTS = 200;

  private final TrustedRoots roots;
  private final SSLSocketFactory shared;
  private final Map<String, SSLSocketFactory> byEndpoint = Caches.bounded(MAX_CONTEXTS);

  TlsContexts(TrustedRoots roots) {
    this.roots = roots;
    shared = create(ClientTls.NONE);
  }

  SSLSocketFactory of(AttemptContext attemptContext) {
    return attemptContext.isolationKey().isEmpty()
        ? shared
        : byEndpoint.computeIfAbsent(
            attemptContext.isolationKey(), key -> create(attemptContext.tls()));
  }

  private SSLSocketFactory create(ClientTls tls) {
    var trusted = new ArrayList<>(roots.extra());
    if (tls.trustedCa() != null) {
      trusted.addAll(Pem.certificates("tls.trustedCa", tls.trustedCa()));
    }
    var trust = new ExplainingTrust(new TrustedRoots(trusted).trustManager());
    if (tls.clientCertificate() == null || tls.clientKey() == null) {
      return TrustedRoots.context(trust).getSocketFactory();
    }
    List<X509Certificate> chain =
        Pem.certificates("tls.clientCertificate", tls.clientCertificate());
    return TrustedRoots.context(
            trust,
            new SingleKeyManager(chain, Pem.key(tls.clientKey(), chain.get(0)).orElseThrow()))
        .getSocketFactory();
  }

  /** Always presents its certificate, because many servers do not list its issuer. */
  private record SingleKeyManager(List<X509Certificate> chain, PrivateKey key)
      implements X509KeyManager {
    @Override
    public @Nullable String chooseClientAlias(
        String[] types, Principal @Nullable [] issuers, @Nullable Socket socket) {
      return List.of(types).contains(key.getAlgorithm()) ? "own" : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return chain.toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return key;
    }

    @Override
    public String[] getClientAliases(String type, Principal @Nullable [] issuers) {
      return new String[] {"own"};
    }

    @Override
    public String[] getServerAliases(String type, Principal @Nullable [] issuers) {
      return new String[0];
    }

    @Override
    public @Nullable String chooseServerAlias(
        String type, Principal @Nullable [] issuers, @Nullable Socket socket) {
      return null;
    }
  }
}
