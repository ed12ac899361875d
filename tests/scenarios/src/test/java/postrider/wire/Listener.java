package postrider.wire;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLServerSocket;
import postrider.runtime.Parallel;
import postrider.testing.Authority;

/** A loopback server for what goes wrong before a whole request has been read. */
final class Listener implements AutoCloseable {
  interface Script {
    void play(Socket socket) throws Exception;
  }

  private final ServerSocket server;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();

  Listener(ServerSocket server, Script script) {
    this.server = server;
    Parallel.daemons("listener").newThread(() -> serve(script)).start();
  }

  static ServerSocket plain() throws IOException {
    return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  }

  static SSLServerSocket tls(Authority certificate, String address) throws IOException {
    return (SSLServerSocket)
        certificate
            .serverContext()
            .getServerSocketFactory()
            .createServerSocket(0, 50, InetAddress.getAllByName(address)[0]);
  }

  static SSLServerSocket tls() throws IOException {
    return tls(Authority.ROOT.issue("127.0.0.1"), "127.0.0.1");
  }

  /** Binds a port without listening, so that it refuses connections and no one else can take it. */
  static Socket refusing(String address, int port) throws IOException {
    var socket = new Socket();
    socket.bind(new InetSocketAddress(address, port));
    return socket;
  }

  String url() {
    return "https://127.0.0.1:" + server.getLocalPort() + "/hook";
  }

  boolean isIdle() {
    return open.isEmpty();
  }

  private void serve(Script script) {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        open.add(socket);
        script.play(socket);
      } catch (Exception ended) {
        // The sender has hung up, or the test is over.
      }
      open.clear();
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : open) {
      socket.close();
    }
  }
}
