package postrider.verifiers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;

/** Posts exactly the given header lines to a port on loopback, and returns the status. */
final class RawHttp {
  private RawHttp() {}

  static int post(int port, String headers, String body) throws IOException {
    try (Socket socket = connect(port)) {
      try {
        socket.getOutputStream().write(request(headers, body));
      } catch (IOException refusedEarly) {
        // A receiver may answer and close without reading the body.
      }
      return status(socket);
    }
  }

  /** Every copy is sent up to its last byte before any is completed. */
  static int[] postTogether(int port, String headers, String body, int copies) throws IOException {
    byte[] request = request(headers, body);
    var sockets = new Socket[copies];
    for (int i = 0; i < copies; i++) {
      sockets[i] = connect(port);
      sockets[i].getOutputStream().write(Arrays.copyOf(request, request.length - 1));
    }
    for (Socket socket : sockets) {
      socket.getOutputStream().write(request[request.length - 1]);
    }
    var statuses = new int[copies];
    for (int i = 0; i < copies; i++) {
      try (Socket socket = sockets[i]) {
        statuses[i] = status(socket);
      }
    }
    return statuses;
  }

  private static Socket connect(int port) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(120_000);
    return socket;
  }

  private static byte[] request(String headers, String body) {
    return "POST /webhooks HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %s\r\n%s\r\n%s"
        .formatted(body.getBytes(UTF_8).length, headers, body)
        .getBytes(UTF_8);
  }

  private static int status(Socket socket) throws IOException {
    return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
  }
}
