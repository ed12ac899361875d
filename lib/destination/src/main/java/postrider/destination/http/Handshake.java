package postrider.destination.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.StandardConstants;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import postrider.runtime.settings.TrustedRoots;

/** Starts TLS on a connected socket, and checks the certificate against the URL's host. */
final class Handshake implements TlsSocketStrategy {
  private final TlsContexts contexts;
  private final DefaultHostnameVerifier names = new DefaultHostnameVerifier();

  Handshake(TrustedRoots roots) {
    contexts = new TlsContexts(roots);
  }

  @Override
  public SSLSocket upgrade(
      Socket socket, String target, int port, @Nullable Object attachment, HttpContext httpContext)
      throws IOException {
    var httpCall = (HttpCall) httpContext;
    String host = httpCall.host;
    Optional<InetAddress> literal = AddressGuard.literal(host);
    // Neither SNI nor a certificate includes the final dot of a name.
    String name = literal.map(InetAddress::getHostAddress).orElse(host.replaceFirst("\\.$", ""));
    // The TLS socket must own the plain one. Otherwise closing waits for the receiver to close too.
    SSLSocketFactory factory = contexts.of(httpCall.attemptContext);
    var tls = (SSLSocket) factory.createSocket(socket, name, socket.getPort(), true);
    SSLParameters parameters = tls.getSSLParameters();
    parameters.setProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
    parameters.setServerNames(
        literal.isEmpty() && httpCall.withSni ? List.of(new ServerName(name)) : List.of());
    tls.setSSLParameters(parameters);
    tls.startHandshake();
    names.verify(name, (X509Certificate) tls.getSession().getPeerCertificates()[0]);
    return tls;
  }

  /**
   * The JDK sends no server name (SNI) that has an underscore or lacks a dot, but shared hosts need
   * those names too.
   */
  private static final class ServerName extends SNIServerName {
    ServerName(String name) {
      super(StandardConstants.SNI_HOST_NAME, name.getBytes(US_ASCII));
    }
  }
}
