package postrider.sender.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.net.URIAuthority;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.ErrorCode;
import postrider.core.delivery.Outcome;
import postrider.core.endpoint.Destination;

/** One POST to addresses that have passed the guard. Another thread can give it up at any point. */
final class Exchange {
  private static final int MOST_BODY_BYTES = 16_384;

  private final Connections connections;
  private final Destination destination;
  private final Map<String, String> headers;
  private final byte[] body;
  private final Duration timeout;
  private final long deadlineNanos;
  private final CompletableFuture<Reply> reply = new CompletableFuture<>();
  private volatile @Nullable HttpPost request;
  private volatile HttpClientContext context = HttpClientContext.create();

  Exchange(
      Connections connections,
      Destination destination,
      Map<String, String> headers,
      byte[] body,
      Duration timeout) {
    this.connections = connections;
    this.destination = destination;
    this.headers = headers;
    this.body = body;
    this.timeout = timeout;
    this.deadlineNanos = System.nanoTime() + timeout.toNanos();
  }

  /** Completes as soon as the status is known. */
  CompletableFuture<Reply> reply() {
    return reply;
  }

  /** Closes the connection. Unless there is a reply already, the attempt has timed out. */
  void giveUp() {
    reply.complete(timedOut());
    HttpPost current = request;
    if (current != null) {
      current.cancel();
    }
  }

  /** Moves on to the next address only while none has been sent the request. */
  void sendToOneOf(List<InetAddress> addresses) {
    for (int i = 0; i < addresses.size() && !reply.isDone(); i++) {
      boolean last = i == addresses.size() - 1;
      try {
        send(addresses.get(i), last);
      } catch (IOException | RuntimeException e) {
        if (last || isConnected()) {
          reply.complete(
              e instanceof InterruptedIOException
                  ? timedOut()
                  : Failures.explain(e, isConnected()));
        }
      }
    }
  }

  private void send(InetAddress address, boolean last) throws IOException {
    try {
      send(connections.pooled(), address, last);
    } catch (IOException e) {
      // A receiver may close an idle connection at any moment. That is not a failed attempt.
      EndpointDetails connection = context.getEndpointDetails();
      if (reply.isDone() || connection == null || connection.getResponseCount() == 0) {
        throw e;
      }
      send(connections.fresh(), address, last);
    }
  }

  private void send(CloseableHttpClient client, InetAddress address, boolean last)
      throws IOException {
    // The address goes with the name: the client then asks no DNS, and checks the certificate by
    // the name.
    var host =
        new HttpHost(
            destination.tls() ? "https" : "http", address, destination.host(), destination.port());
    HttpPost post = newRequest(host);
    context = newContext(last);
    request = post;
    if (reply.isDone()) {
      return;
    }
    ClassicHttpResponse response = client.executeOpen(host, post, context);
    try {
      Header retryAfter = response.getFirstHeader("Retry-After");
      reply.complete(
          new Reply(
              Outcome.answered(response.getCode()),
              retryAfter == null ? null : retryAfter.getValue()));
      if (response.getEntity() != null) {
        // Reaching the end returns the connection to the pool.
        response.getEntity().getContent().readNBytes(MOST_BODY_BYTES);
      }
    } finally {
      // Closing the response would read on to its end. This does nothing to a returned connection.
      post.cancel();
    }
  }

  private HttpPost newRequest(HttpHost host) {
    var post =
        new HttpPost("/") {
          /** As registered. The setter refuses a path that starts with two slashes. */
          @Override
          public String getPath() {
            return destination.target();
          }
        };
    post.setScheme(host.getSchemeName());
    post.setAuthority(new URIAuthority(host));
    headers.forEach(post::addHeader);
    post.setEntity(new ByteArrayEntity(body, null));
    return post;
  }

  @SuppressWarnings("deprecation") // the replacement sets one connect timeout for all requests
  private HttpClientContext newContext(boolean last) {
    long leftMillis = Math.max(2, Duration.ofNanos(deadlineNanos - System.nanoTime()).toMillis());
    HttpClientContext next = HttpClientContext.create();
    next.setRequestConfig(
        RequestConfig.custom()
            // An address that swallows packets must leave time for the next.
            .setConnectTimeout(Timeout.ofMilliseconds(last ? leftMillis : leftMillis / 2))
            .setResponseTimeout(Timeout.of(timeout))
            .setAuthenticationEnabled(false)
            .setProtocolUpgradeEnabled(false)
            .build());
    return next;
  }

  private boolean isConnected() {
    return context.getEndpointDetails() != null;
  }

  private Reply timedOut() {
    String limit = " within " + timeout.toMillis() + " ms. ";
    if (request == null) {
      return Reply.failed(
          ErrorCode.TIMEOUT, "The host name did not resolve" + limit + "Check its name servers.");
    }
    return Reply.failed(
        ErrorCode.TIMEOUT,
        isConnected()
            ? "The receiver did not answer"
                + limit
                + "It should answer first and do its work afterwards."
            : "No connection was made" + limit + "Check the port and any firewall.");
  }
}
