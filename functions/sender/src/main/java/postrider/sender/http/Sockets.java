package postrider.sender.http;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.UnknownHostException;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.io.HttpClientConnectionOperator;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;

/** Opens sockets straight to the address that the guard passed: no look-up, and no SOCKS proxy. */
final class Sockets {
  private Sockets() {}

  static HttpClientConnectionOperator operator(TlsSocketStrategy tls) {
    return new DefaultHttpClientConnectionOperator(
        proxy -> new PatientSocket(),
        null,
        new NoDns(),
        scheme -> scheme.equals("https") ? tls : null);
  }

  /**
   * A receiver may answer 413 and close while we still write. TLS would drop that answer with the
   * failed write, so the failure is left for the next read to meet, after whatever did arrive.
   */
  private static final class PatientSocket extends Socket {
    PatientSocket() {
      super(Proxy.NO_PROXY);
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          try {
            out.write(bytes, offset, length);
          } catch (SocketException closed) {
            // Reading fails too, unless there is an answer.
          }
        }
      };
    }
  }

  private static final class NoDns implements DnsResolver {
    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
      throw new UnknownHostException("Only the address guard may choose an address");
    }

    @Override
    public String resolveCanonicalHostname(String host) {
      return host;
    }
  }
}
