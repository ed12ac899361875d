package postrider.destination.http;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;

/**
 * A receiver may answer 413 and close while we are still writing. TLS would drop that answer if the
 * write failed. So this socket ignores the failure, and a read reports it after whatever did
 * arrive.
 */
final class EarlyReplySocket extends Socket {
  /** The library's own socket would use the JVM's SOCKS proxy. */
  EarlyReplySocket() {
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
