package postrider.destination.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLHandshakeException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.net.URIAuthority;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.destination.HttpUrl;
import postrider.core.reply.Capture;
import postrider.destination.AttemptContext;
import postrider.destination.Reply;

/** One POST to addresses that have passed the guard. Another thread can cancel it at any point. */
final class Exchange {
  private static final int MAX_BODY_BYTES = 16_384;

  private final Connections connections;
  private final HttpUrl destination;
  private final Map<String, String> headers;
  private final byte[] body;
  private final AttemptContext attemptContext;
  private final CompletableFuture<Reply> reply = new CompletableFuture<>();
  private final ByteArrayOutputStream received = new ByteArrayOutputStream();
  private volatile @Nullable HttpPost request;
  private volatile HttpCall httpCall;
  private volatile boolean bodyComplete;

  Exchange(
      Connections connections,
      HttpUrl destination,
      Map<String, String> headers,
      byte[] body,
      AttemptContext attemptContext) {
    this.connections = connections;
    this.destination = destination;
    this.headers = headers;
    this.body = body;
    this.attemptContext = attemptContext;
    this.httpCall = new HttpCall(destination.host(), true, attemptContext);
  }

  /** Completes as soon as the status is known. */
  CompletableFuture<Reply> reply() {
    return reply;
  }

  String bodySoFar(Capture capture) {
    // The flag is read before the bytes, because more may still be arriving.
    boolean ended = bodyComplete;
    return capture.of(received.toByteArray(), ended);
  }

  void fail(ErrorCode error, String detail) {
    reply.complete(Reply.failed(error, detail));
  }

  /** Closes the connection. Unless there is a status already, the attempt has timed out. */
  void cancel() {
    reply.complete(httpCall.reply().orElseGet(this::timedOut));
    HttpPost current = request;
    if (current != null) {
      current.cancel();
    }
  }

  /** Tries the next address only if the request has not been sent to any. */
  void sendToOneOf(List<InetAddress> addresses) {
    Reply failure = null;
    for (int i = 0; i < addresses.size() && !reply.isDone() && !httpCall.isConnected(); i++) {
      try {
        send(addresses.get(i), i == addresses.size() - 1);
      } catch (RuntimeException e) {
        // The client throws these when it is cancelled. Any other before a status is our own fault.
        if (!reply.isDone()) {
          reply.complete(httpCall.reply().orElseThrow(() -> e));
        }
      } catch (IOException e) {
        Reply next = httpCall.reply().orElseGet(() -> explain(e));
        // An unreachable IPv6 address must not hide that the IPv4 one has a bad certificate.
        if (failure == null
            || httpCall.isConnected()
            || next.outcome().error() == ErrorCode.TLS_ERROR) {
          failure = next;
        }
      }
    }
    if (failure != null) {
      reply.complete(failure);
    }
  }

  private Reply explain(IOException failure) {
    return failure instanceof InterruptedIOException
        ? timedOut()
        : Failures.explain(
            failure, httpCall.isConnected(), attemptContext.tls().clientKey() != null);
  }

  private void send(InetAddress address, boolean last) throws IOException {
    try {
      send(connections.pooled, address, newHttpCall(last, true));
    } catch (IOException e) {
      // Shared hosts need SNI, and Java servers refuse it if the name has an underscore.
      boolean sniRefused =
          destination.host().contains("_")
              && e instanceof SSLHandshakeException
              && !httpCall.isConnected()
              && Failures.find(e, ExplainingTrust.Untrusted.class).isEmpty();
      // A receiver may close an idle connection at any moment, or leave stray bytes in it. That is
      // not a failed attempt.
      boolean stale =
          httpCall.isReused()
              && httpCall.reply().isEmpty()
              && !(e instanceof InterruptedIOException);
      if (reply.isDone() || !(stale || sniRefused)) {
        throw e;
      }
      send(connections.fresh, address, newHttpCall(last, !sniRefused));
    }
  }

  private void send(CloseableHttpClient client, InetAddress address, HttpCall next)
      throws IOException {
    // Since it is given the address, the client makes no DNS lookup. The certificate is still
    // checked against the name.
    var host =
        new HttpHost(
            destination.tls() ? "https" : "http",
            address,
            // The pool uses this name as its key, and nothing else reads it.
            attemptContext.isolationKey() + destination.host(),
            destination.effectivePort());
    HttpPost post = newRequest(host);
    httpCall = next;
    request = post;
    if (reply.isDone()) {
      return;
    }
    ClassicHttpResponse response = client.executeOpen(host, post, httpCall);
    try {
      reply.complete(httpCall.reply().orElseThrow());
      if (response.getEntity() != null) {
        // Reaching the end returns the connection to the pool.
        InputStream content = response.getEntity().getContent();
        byte[] buffer = new byte[4096];
        int count = 0;
        for (; count >= 0 && received.size() < MAX_BODY_BYTES; count = content.read(buffer)) {
          received.write(buffer, 0, count);
        }
        bodyComplete = count < 0;
      }
    } finally {
      // Closing the response would read it to its end. Cancelling does not affect a connection that
      // is back in the pool.
      post.cancel();
    }
  }

  private HttpPost newRequest(HttpHost host) {
    var post =
        new HttpPost("/") {
          /**
           * Returns the path as it was registered. This is an override because {@code setPath}
           * refuses a path that starts with two slashes.
           */
          @Override
          public String getPath() {
            return destination.target();
          }
        };
    post.setScheme(host.getSchemeName());
    post.setAuthority(new URIAuthority(destination.host(), destination.port()));
    String name =
        destination.host().contains(":") ? "[" + destination.host() + "]" : destination.host();
    post.addHeader("Host", destination.port() > 0 ? name + ":" + destination.port() : name);
    headers.forEach(post::addHeader);
    post.setEntity(new ByteArrayEntity(body, null));
    return post;
  }

  @SuppressWarnings("deprecation") // the replacement sets one connect timeout for all requests
  private HttpCall newHttpCall(boolean last, boolean withSni) {
    long leftMillis = Math.max(2, attemptContext.timeLeft().toMillis());
    var next = new HttpCall(destination.host(), withSni, attemptContext);
    next.setRequestConfig(
        RequestConfig.custom()
            // An address that drops packets must leave time for the next.
            .setConnectTimeout(Timeout.ofMilliseconds(last ? leftMillis : leftMillis / 2))
            .setResponseTimeout(Timeout.of(attemptContext.timeout()))
            .setAuthenticationEnabled(false)
            .setProtocolUpgradeEnabled(false)
            .build());
    return next;
  }

  private Reply timedOut() {
    String limit = " within " + attemptContext.timeout().toMillis() + " ms. ";
    if (request == null) {
      return Reply.failed(
          ErrorCode.TIMEOUT, "The host name did not resolve" + limit + "Check its name servers.");
    }
    return Reply.failed(
        ErrorCode.TIMEOUT,
        httpCall.isConnected()
            ? "The receiver did not answer"
                + limit
                + "It should answer first and do its work afterwards."
            : "No connection was made" + limit + "Check the port and any firewall.");
  }
}
