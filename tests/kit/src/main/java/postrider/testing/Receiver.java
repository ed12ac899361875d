package postrider.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLServerSocket;
import postrider.runtime.Parallel;

/**
 * A receiver on loopback that speaks raw HTTP, so that it sees the exact bytes and can misbehave.
 */
public final class Receiver implements AutoCloseable {
  /** A request as it came over the wire. The body is exactly its bytes, as UTF-8. */
  public record Request(String line, List<String> headerLines, String body) {
    /** Returns null if the header is absent. */
    public String header(String name) {
      return headerLines.stream()
          .filter(header -> header.regionMatches(true, 0, name + ":", 0, name.length() + 1))
          .map(header -> header.substring(name.length() + 1).strip())
          .findFirst()
          .orElse(null);
    }

    public String eventId() {
      return header("BusinessMode-Event-Id");
    }

    public String target() {
      return line.split(" ", -1)[1];
    }

    /** Verifies as a customer would, with none of Postrider's code. */
    public boolean isSignedWith(String secret) {
      Matcher signature =
          Pattern.compile("t=(\\d+),v1=([A-Za-z0-9_-]{43})")
              .matcher(header("BusinessMode-Signature"));
      return signature.matches()
          && Arrays.equals(
              Base64.getUrlDecoder().decode(signature.group(2)),
              hmac(Base64.getUrlDecoder().decode(secret.substring(6)), signature.group(1) + "."));
    }

    /** Computes the HMAC of the prefix followed by the body. */
    public byte[] hmac(byte[] key, String prefix) {
      return Unchecked.get(
          () -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal((prefix + body).getBytes(UTF_8));
          });
    }
  }

  /** How to respond to a request. The connection stays open unless the behaviour closes it. */
  public interface Behaviour {
    void answer(Request request, Socket socket) throws Exception;

    static Behaviour status(int status, String... headers) {
      return raw(
          "HTTP/1.1 "
              + status
              + " Whatever\r\n"
              + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
              + "Content-Length: 0\r\n\r\n");
    }

    static Behaviour raw(String reply) {
      return (request, socket) -> socket.getOutputStream().write(reply.getBytes(UTF_8));
    }

    /** Says nothing until the sender gives up. */
    static Behaviour hang() {
      return (request, socket) ->
          socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    }

    default Behaviour then(Behaviour next) {
      return (request, socket) -> {
        answer(request, socket);
        next.answer(request, socket);
      };
    }
  }

  private final ServerSocket server;
  private final List<Request> requests = Collections.synchronizedList(new ArrayList<>());
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();
  private final Deque<Behaviour> script = new ArrayDeque<>(List.of(Behaviour.status(204)));

  /** Serves a certificate for 127.0.0.1 from the trusted root. */
  public static Receiver tls() {
    return tls(Authority.ROOT.issue("127.0.0.1"));
  }

  public static Receiver tls(Authority certificate) {
    return new Receiver(
        Unchecked.get(
            () ->
                certificate
                    .serverContext()
                    .getServerSocketFactory()
                    .createServerSocket(0, 512, InetAddress.getLoopbackAddress())));
  }

  /** Serves a certificate from this root, and accepts only clients that have one from it too. */
  public static Receiver forClientsOf(Authority root) {
    var server =
        (SSLServerSocket)
            Unchecked.get(
                () ->
                    root.issue("127.0.0.1")
                        .serverContext(root)
                        .getServerSocketFactory()
                        .createServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    server.setNeedClientAuth(true);
    return new Receiver(server);
  }

  public static Receiver plain() {
    return new Receiver(
        Unchecked.get(() -> new ServerSocket(0, 512, InetAddress.getLoopbackAddress())));
  }

  public Receiver(ServerSocket server) {
    this.server = server;
    Parallel.daemons("receiver").newThread(this::accept).start();
  }

  /** Answers each request with the next status. The last status repeats. */
  public Receiver answers(int... statuses) {
    return does(IntStream.of(statuses).mapToObj(Behaviour::status).toArray(Behaviour[]::new));
  }

  /** Handles each request with the next behaviour. The last behaviour repeats. */
  public synchronized Receiver does(Behaviour... behaviours) {
    script.clear();
    script.addAll(List.of(behaviours));
    return this;
  }

  public int port() {
    return server.getLocalPort();
  }

  public String url() {
    return url("127.0.0.1", "/hook");
  }

  public String url(String host, String target) {
    return (server instanceof SSLServerSocket ? "https://" : "http://")
        + host
        + ":"
        + port()
        + target;
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** The event id of each request, in order of arrival. */
  public List<String> eventIds() {
    return requests().stream().map(Request::eventId).toList();
  }

  /** Waits until at least this many requests have arrived. */
  public List<Request> awaitRequests(int count) {
    return Soon.get(this::requests, all -> all.size() >= count);
  }

  /** How many connections were ever accepted. */
  public int connections() {
    return connections.get();
  }

  private synchronized Behaviour next() {
    return script.size() > 1 ? script.remove() : script.element();
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = server.accept();
        connections.incrementAndGet();
        open.add(socket);
        Parallel.daemons("receiver").newThread(() -> serve(socket)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      var in = new BufferedInputStream(socket.getInputStream());
      while (true) {
        String line = line(in);
        var headers = new ArrayList<String>();
        for (String header = line(in); !header.isEmpty(); header = line(in)) {
          headers.add(header);
        }
        int length =
            Integer.parseInt(
                requireNonNullElse(new Request(line, headers, "").header("Content-Length"), "0"));
        var request =
            new Request(
                line,
                headers,
                UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readNBytes(length))).toString());
        Behaviour behaviour = next();
        requests.add(request);
        behaviour.answer(request, socket);
      }
    } catch (Exception ended) {
      open.remove(socket);
    }
  }

  private static String line(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().stripTrailing();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : open) {
      socket.close();
    }
  }
}
