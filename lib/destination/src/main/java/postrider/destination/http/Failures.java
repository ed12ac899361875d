package postrider.destination.http;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ClientProtocolException;
import org.apache.hc.core5.http.MessageConstraintException;
import postrider.core.ErrorCode;
import postrider.destination.Reply;

/**
 * Classifies exceptions by their type, and says what to fix. Their messages are never passed on,
 * because they can contain an address, a URL or the receiver's bytes.
 */
final class Failures {
  private Failures() {}

  /**
   * @param connected whether the connection, TLS included, had been set up
   */
  static Reply explain(IOException failure, boolean connected, boolean hasCertificate) {
    Optional<ExplainingTrust.Untrusted> untrusted = find(failure, ExplainingTrust.Untrusted.class);
    if (untrusted.isPresent()) {
      return Reply.failed(ErrorCode.TLS_ERROR, requireNonNull(untrusted.get().getMessage()));
    }
    if (failure instanceof SSLPeerUnverifiedException) {
      return Reply.failed(
          ErrorCode.TLS_ERROR,
          "The certificate is not for the URL's host name. Have one issued that names it.");
    }
    // In TLS 1.3 a receiver refuses us only after our side of the handshake is done.
    boolean cutOff =
        find(failure, SocketException.class).isPresent()
            || find(failure, EOFException.class).isPresent();
    if (failure instanceof SSLException && !(connected && cutOff)) {
      return Reply.failed(
          ErrorCode.TLS_ERROR,
          "The TLS handshake failed. The port must speak TLS 1.2 or 1.3, and "
              + (hasCertificate
                  ? "trust the endpoint's client certificate."
                  : "ask for no client certificate, unless the endpoint is given one."));
    }
    if (failure instanceof ClientProtocolException
        || failure instanceof MessageConstraintException) {
      return Reply.failed(
          ErrorCode.CONNECTION_ERROR,
          "The reply did not start with an HTTP/1.1 status line. Check that the port is a web server's.");
    }
    return Reply.failed(
        ErrorCode.CONNECTION_ERROR,
        connected
            ? "The connection closed before a status arrived. The receiver may have crashed or restarted."
            : "The connection was refused or broke off. Check that the receiver is running and listens on that port.");
  }

  static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }
}
