package postrider.destination.http;

import java.io.IOException;
import java.util.Optional;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import postrider.destination.AttemptContext;
import postrider.destination.Reply;

/**
 * One request and its reply on one connection, and how far they got. It replaces the library's
 * executor, which would read on past a 101, and would mistake stray bytes in the connection for the
 * reply.
 */
final class HttpCall extends HttpClientContext {
  /** The host in ASCII. The client converts its own copy back to Unicode. */
  final String host;

  final boolean withSni;
  final AttemptContext attemptContext;
  private volatile boolean connected;
  private volatile boolean reused;
  private volatile @Nullable ReplyHead head;

  HttpCall(String host, boolean withSni, AttemptContext attemptContext) {
    this.attemptContext = attemptContext;
    this.host = host;
    this.withSni = withSni;
  }

  /** Whether the connection, TLS included, was set up. */
  boolean isConnected() {
    return connected;
  }

  /** Whether the connection had carried an earlier request. */
  boolean isReused() {
    return reused;
  }

  /** The reply is present once the final status line has been read, whatever follows it. */
  Optional<Reply> reply() {
    return Optional.ofNullable(head).map(ReplyHead::reply);
  }

  private ClassicHttpResponse sendAndReceive(
      ClassicHttpRequest request, HttpClientConnection connection)
      throws IOException, HttpException {
    EndpointDetails details = connection.getEndpointDetails();
    connected = true;
    reused = details != null && details.getRequestCount() > 0;
    // Waiting bytes are not the reply to this request. They may be a 408 before an idle close, or a
    // second reply to the last request.
    if (reused && connection.isDataAvailable(Timeout.ONE_MILLISECOND)) {
      throw new IOException("The receiver sent bytes before the request");
    }
    connection.sendRequestHeader(request);
    connection.sendRequestEntity(request);
    connection.flush();
    var next = (ReplyHead) connection.receiveResponseHeader();
    while (next.isInterim()) {
      next.readHeaders();
      next = (ReplyHead) connection.receiveResponseHeader();
    }
    head = next;
    next.readHeaders();
    if (MessageSupport.canResponseHaveBody(request.getMethod(), next)) {
      connection.receiveResponseEntity(next);
    }
    return next;
  }

  /**
   * Hands a connection from the pool to the request's {@link HttpCall}. The client closes the
   * connection on a failure.
   */
  static final class RequestExecutor extends HttpRequestExecutor {
    @Override
    public ClassicHttpResponse execute(
        ClassicHttpRequest request,
        HttpClientConnection connection,
        @Nullable HttpResponseInformationCallback onInterim,
        HttpContext httpContext)
        throws IOException, HttpException {
      return ((HttpCall) httpContext).sendAndReceive(request, connection);
    }
  }
}
