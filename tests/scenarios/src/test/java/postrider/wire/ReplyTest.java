package postrider.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;
import static postrider.testing.Receiver.Behaviour.raw;
import static postrider.testing.Receiver.Behaviour.status;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.testing.Authority;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.Soon;

class ReplyTest {
  private static final String OK = "HTTP/1.1 200 OK\r\n";
  private static final Behaviour CLOSE = (request, socket) -> socket.close();

  @AutoClose static final Rig rig = Rig.start("RETRY_SCHEDULE", "10m");
  @AutoClose final Receiver receiver = Receiver.tls();

  static Stream<Arguments> oddReplies() {
    Behaviour endless =
        (request, socket) -> {
          while (true) {
            socket.getOutputStream().write("x".repeat(8192).getBytes(UTF_8));
          }
        };
    String megabyte = "Content-Length: 1000000\r\n\r\n" + "x".repeat(1_000_000);
    return Stream.of(
        argumentSet(
            "interim replies",
            200,
            raw("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n")
                .then(status(200))),
        argumentSet(
            "an upgrade that was not offered",
            101,
            raw("HTTP/1.1 101 Switching\r\nUpgrade: TLS/1.2\r\n\r\n")),
        argumentSet("HTTP/1.0", 200, raw("HTTP/1.0 200 OK\r\n\r\nthanks").then(CLOSE)),
        argumentSet(
            "bare line feeds and no reason", 202, raw("\nHTTP/1.1 202\nContent-Length: 0\n\n")),
        argumentSet("a length that is no number", 200, raw(OK + "Content-Length: ten\r\n\r\n")),
        argumentSet(
            "two lengths", 200, raw(OK + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab")),
        argumentSet("a body cut short", 200, raw(OK + "Content-Length: 9\r\n\r\nab").then(CLOSE)),
        argumentSet(
            "a body that never starts",
            200,
            raw(OK + "Content-Length: 9\r\n\r\n").then(Behaviour.hang())),
        argumentSet("broken chunks", 200, raw(OK + "Transfer-Encoding: chunked\r\n\r\nzz\r\n")),
        argumentSet("an unknown coding", 200, raw(OK + "Transfer-Encoding: odd\r\n\r\n")),
        argumentSet("a header with no colon", 200, status(200, "nonsense", " folded")),
        argumentSet("a huge header", 200, status(200, "X: " + "x".repeat(200_000))),
        argumentSet("very many headers", 500, status(500, "X: y\r\n".repeat(50_000) + "X: y")),
        argumentSet("an endless header", 200, raw(OK + "X: ").then(endless)),
        argumentSet("a close among the headers", 200, raw(OK + "X: y").then(CLOSE)),
        argumentSet("204 with a body", 204, raw("HTTP/1.1 204 OK\r\nContent-Length: 2\r\n\r\nok")),
        argumentSet("204 with an unannounced body", 204, raw("HTTP/1.1 204 OK\r\n\r\nok")),
        argumentSet(
            "two answers",
            200,
            raw(OK + "Content-Length: 0\r\n\r\n" + OK + "Content-Length: 0\r\n\r\n")),
        argumentSet(
            "a 408 for the idle connection",
            200,
            raw(OK + "Content-Length: 0\r\n\r\nHTTP/1.1 408 Idle\r\n\r\n").then(CLOSE)),
        argumentSet(
            "keep-alive and then a close", 200, status(200, "Connection: keep-alive").then(CLOSE)),
        argumentSet("200 with a megabyte", 200, raw(OK + megabyte)),
        argumentSet("500 with a megabyte", 500, raw("HTTP/1.1 500 No\r\n" + megabyte)),
        argumentSet("200 without end", 200, raw(OK + "\r\n").then(endless)),
        argumentSet("500 without end", 500, raw("HTTP/1.1 500 No\r\n\r\n").then(endless)),
        argumentSet(
            "gzip without end",
            200,
            raw(OK + "Content-Encoding: gzip\r\n\r\n")
                .then(
                    (request, socket) -> {
                      var zipped = new GZIPOutputStream(socket.getOutputStream());
                      while (true) {
                        zipped.write(new byte[65_536]);
                      }
                    })),
        argumentSet("a login prompt", 401, status(401, "WWW-Authenticate: Basic realm=\"x\"")),
        argumentSet("gone", 410, status(410)));
  }

  @ParameterizedTest
  @MethodSource("oddReplies")
  void theStatusAloneDecidesAndTheNextEventGetsItsOwnAnswer(int code, Behaviour odd) {
    receiver.does(odd, status(201));
    Trial.of(rig, receiver.url()).assertAnswered(code);
    Trial.of(rig, receiver.url()).assertAnswered(201);
    assertThat(receiver.requests()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PRIVATE\r\n",
        "HTTP/1.1 20",
        "HTTP/1.1 2000 PRIVATE\r\n\r\n",
        "HTTP/1.1 100 PRIVATE\r\n\r\n"
      })
  void aReplyWithNoStatusIsAConnectionError(String reply) {
    receiver.does(raw(reply).then(CLOSE));
    Trial.of(rig, receiver.url()).assertWillBeRetried("connection_error", "status");
    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void aResetIsAConnectionError() throws IOException {
    var tls = Authority.ROOT.issue("127.0.0.1").serverContext().getSocketFactory();
    try (var listener =
        new Listener(
            Listener.plain(),
            socket -> {
              assertThat(tls.createSocket(socket, null, false).getInputStream().read())
                  .isEqualTo('P');
              socket.setSoLinger(true, 0);
            })) {
      Trial.of(rig, listener.url()).assertWillBeRetried("connection_error", "before a status");
    }
  }

  @Test
  void anEarly413CountsThoughTheBodyWasNeverRead() throws IOException {
    var tls = Authority.ROOT.issue("127.0.0.1").serverContext().getSocketFactory();
    try (var listener =
        new Listener(
            Listener.plain(),
            socket -> {
              socket.setTcpNoDelay(true);
              tls.createSocket(socket, null, false)
                  .getOutputStream()
                  .write("HTTP/1.1 413 Too large\r\n\r\n".getBytes(UTF_8));
              socket.setSoLinger(true, 0);
            })) {
      Trial.of(rig, listener.url(), "{\"a\":\"" + "x".repeat(261_000) + "\"}").assertAnswered(413);
    }
  }

  @Test
  void aConnectionIsReusedButNoCookieIsKept() {
    receiver.does(raw(OK + "Set-Cookie: a=b\r\nContent-Length: 0\r\n\r\n"));
    // A pause may cost a connection, so this waits for a reuse rather than counting.
    Soon.holds(
        () -> {
          Trial.of(rig, receiver.url()).assertAnswered(200);
          return receiver.connections() < receiver.requests().size();
        });
    assertThat(receiver.requests()).allMatch(request -> request.header("Cookie") == null);
  }

  @Test
  void aReusedConnectionThatClosesUnderTheRequestCostsNoAttempt() {
    receiver.does(status(204), CLOSE, status(201));
    Trial.of(rig, receiver.url()).assertAnswered(204);
    Trial.of(rig, receiver.url()).assertAnswered(201);
  }

  @Test
  void theRepeatOnANewConnectionHappensOnlyOnceAndNeverAfterAStatus() {
    receiver.does(status(204), raw("HTTP/1.1 500 No\r\nX").then(CLOSE), status(204), CLOSE);
    Trial.of(rig, receiver.url()).assertAnswered(204);
    Trial.of(rig, receiver.url()).assertAnswered(500);
    Trial.of(rig, receiver.url()).assertAnswered(204);
    Trial.of(rig, receiver.url()).assertWillBeRetried("connection_error", "before a status");
    assertThat(receiver.requests()).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 307})
  void aRedirectIsNotFollowed(int code) {
    receiver.does(status(code, "Location: /elsewhere"), status(200));
    Trial.of(rig, receiver.url()).assertAnswered(code);
    assertThat(receiver.requests()).extracting(Receiver.Request::target).containsExactly("/hook");
  }

  @ParameterizedTest
  @CsvSource({
    "429, 3600, 3600, 3600",
    "503, in an hour, 3598, 3600",
    "429, 99999999999999999999, 21600, 21600",
    "429, 1, 540, 660",
    "429, soon, 540, 660",
    "429, -5, 540, 660",
    "500, 3600, 540, 660"
  })
  void retryAfterLengthensTheWaitUpToSixHours(int code, String value, long min, long max) {
    String date =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            rig.clock.instant().plusSeconds(3600).atZone(ZoneOffset.UTC));
    receiver.does(status(code, "malformed", "retry-after: " + value.replace("in an hour", date)));
    Answer delivery = Trial.of(rig, receiver.url()).delivery();
    assertThat(
            Duration.between(
                Instant.parse(delivery.text("lastAttemptAt")),
                Instant.parse(delivery.text("nextAttemptAt"))))
        .isBetween(Duration.ofSeconds(min), Duration.ofSeconds(max));
  }
}
