package postrider.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.testing.Authority;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.Soon;

/** Every stall but one ends in a timeout however slow the machine is. They all run at once. */
class DeadlineTest {
  @AutoClose final Rig rig = Rig.start("DELIVERY_TIMEOUT", "3s");

  @Test
  void oneDeadlineEndsEveryStallAndFreesItsThreadAndSocket() throws IOException {
    var dnsAnswers = new CountDownLatch(1);
    rig.names.answer(
        "stuck.test",
        () -> {
          dnsAnswers.await();
          return List.of(InetAddress.getLoopbackAddress());
        });
    rig.names.answer(
        "slow.test",
        () -> {
          Thread.sleep(2800);
          return List.of(InetAddress.getLoopbackAddress());
        });
    Behaviour pause = (request, socket) -> Thread.sleep(2800);
    try (Receiver neverReached = Receiver.tls();
        Receiver slow =
            Receiver.tls(Authority.ROOT.issue("slow.test"))
                .does(pause.then(Behaviour.status(204)));
        var full = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var first = new Socket();
        var second = new Socket();
        var noHandshake = new Listener(Listener.plain(), DeadlineTest::listenOnly);
        var noAnswer = new Listener(Listener.tls(), DeadlineTest::listenOnly);
        var dripping =
            new Listener(
                Listener.tls(),
                socket -> {
                  for (byte next : "HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8)) {
                    socket.getOutputStream().write(next);
                    Thread.sleep(1000);
                  }
                });
        var onlyInterim =
            new Listener(
                Listener.tls(),
                socket -> {
                  while (true) {
                    socket
                        .getOutputStream()
                        .write("HTTP/1.1 102 Processing\r\n\r\n".getBytes(UTF_8));
                    Thread.sleep(100);
                  }
                })) {
      // With its listen queue full, a port does not answer a new connection at all.
      first.connect(full.getLocalSocketAddress());
      second.connect(full.getLocalSocketAddress());
      List<Listener> listeners = List.of(noHandshake, noAnswer, dripping, onlyInterim);
      List<Trial> trials =
          Stream.concat(
                  Stream.of(
                      neverReached.url("stuck.test", "/"),
                      slow.url("slow.test", "/"),
                      "https://127.0.0.1:" + full.getLocalPort()),
                  listeners.stream().map(Listener::url))
              .map(url -> Trial.published(rig, url, "{}"))
              .toList();
      rig.settle();
      dnsAnswers.countDown();

      trials.forEach(trial -> trial.assertWillBeRetried("timeout", "within 3000 ms"));
      Soon.holds(() -> listeners.stream().allMatch(Listener::isIdle) && !isSending());
      assertThat(neverReached.connections()).isZero();
    }
  }

  @Test
  void aStatusThatCameInTimeCountsThoughItsHeadersNeverEnd() throws IOException {
    try (Receiver receiver = Receiver.tls()) {
      // This opens the connection, so that only the status itself has to beat the deadline.
      Soon.holds(() -> Trial.of(rig, receiver.url()).delivery().text("status").equals("delivered"));
      receiver.does(Behaviour.raw("HTTP/1.1 200 OK\r\nX: ").then(Behaviour.hang()));
      Trial.of(rig, receiver.url()).assertAnswered(200);
    }
  }

  private static void listenOnly(Socket socket) throws IOException {
    socket.getInputStream().transferTo(OutputStream.nullOutputStream());
  }

  private static boolean isSending() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getClassName().startsWith("postrider.destination.http."));
  }
}
