package postrider.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;
import static postrider.testing.Authority.ROOT;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.IDN;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLServerSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Authority;
import postrider.testing.Receiver;
import postrider.testing.Rig;

class TlsTest {
  private static final String HOST = "hooks.example.test";
  private static final Instant PAST = Instant.parse("2020-02-03T04:05:06Z");

  @AutoClose static final Rig rig = Rig.start();

  TlsTest() {
    rig.names.point(HOST, "127.0.0.1");
  }

  static Stream<Arguments> goodCertificates() {
    Authority upper = ROOT.intermediate();
    Authority leaf = upper.issue(HOST);
    return Stream.of(
        argumentSet("a wildcard", ROOT.issue("*.example.test")),
        argumentSet("a full chain", leaf),
        argumentSet("out of order", chain(leaf, ROOT, upper)),
        argumentSet(
            "an expired extra", chain(leaf, upper, Authority.root("Old").issueUntil(PAST))));
  }

  @ParameterizedTest
  @MethodSource("goodCertificates")
  void aCertificateThatBrowsersAcceptIsAccepted(Authority certificate) throws IOException {
    try (Receiver receiver = Receiver.tls(certificate)) {
      Trial.of(rig, receiver.url(HOST, "/")).assertAnswered(204);
    }
  }

  static Stream<Arguments> badCertificates() {
    return Stream.of(
        argumentSet("another name", ROOT.issue("PRIVATE.test"), "not for the URL's host"),
        argumentSet("the address alone", ROOT.issue("127.0.0.1"), "not for the URL's host"),
        argumentSet("a wildcard one level up", ROOT.issue("*.test"), "not for the URL's host"),
        argumentSet(
            "expired", ROOT.issueUntil(PAST, HOST), "The certificate expired on 2020-02-03"),
        argumentSet(
            "an expired intermediate",
            ROOT.issueUntil(PAST).issue(HOST),
            "An intermediate certificate expired"),
        argumentSet(
            "not yet valid",
            ROOT.issueUntil(Instant.now().plus(Duration.ofDays(500)), HOST),
            "not valid until"),
        argumentSet("self-signed", Authority.selfSigned(HOST), "self-signed"),
        argumentSet("an unknown root", Authority.root("PRIVATE").issue(HOST), "trusted root"),
        argumentSet(
            "no intermediate",
            ROOT.intermediate().issue(HOST).withoutIntermediates(),
            "intermediate certificate is probably missing"));
  }

  @ParameterizedTest
  @MethodSource("badCertificates")
  void aBadCertificateIsSentNothingAndIsExplained(Authority certificate, String detail)
      throws IOException {
    try (Receiver receiver = Receiver.tls(certificate)) {
      Trial.of(rig, receiver.url(HOST, "/")).assertWillBeRetried("tls_error", detail);
      assertThat(receiver.requests()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Hooks.Example.test, hooks.example.test",
    "dot.example.test., dot.example.test",
    "bücher.test, xn--bcher-kva.test",
    "ab_cd.test, ab_cd.test",
    "intranet, intranet"
  })
  void theHandshakeNamesTheHost(String host, String name) throws IOException {
    rig.names.point(name, "127.0.0.1");
    rig.names.point(name + ".", "127.0.0.1");
    var hello = new CompletableFuture<String>();
    try (var listener =
        new Listener(
            Listener.plain(),
            socket -> {
              var in = new DataInputStream(socket.getInputStream());
              in.skipNBytes(3);
              hello.complete(new String(in.readNBytes(in.readUnsignedShort()), ISO_8859_1));
            })) {
      Trial.of(rig, listener.url().replace("127.0.0.1", host));
      assertThat(hello.getNow("")).contains("\0" + (char) name.length() + name);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "dot.example.test., dot.example.test",
    "bücher.test, xn--bcher-kva.test",
    "ab_cd.test, ab_cd.test",
    "2130706433, 127.0.0.1"
  })
  void anUnusualHostMatchesItsCertificate(String host, String name) throws IOException {
    rig.names.point(name, "127.0.0.1");
    rig.names.point(name + ".", "127.0.0.1");
    try (Receiver receiver = Receiver.tls(ROOT.issue(name))) {
      Trial.of(rig, receiver.url(host, "/")).assertAnswered(204);
      assertThat(receiver.requests().get(0).header("Host"))
          .isEqualTo(IDN.toASCII(host) + ":" + receiver.port());
    }
  }

  @Test
  void tls12IsEnough() throws IOException {
    SSLServerSocket server = Listener.tls();
    server.setEnabledProtocols(new String[] {"TLSv1.2"});
    try (var receiver = new Receiver(server)) {
      Trial.of(rig, receiver.url()).assertAnswered(204);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aDemandForAClientCertificateIsNamed(String protocol) throws IOException {
    SSLServerSocket server = Listener.tls();
    server.setEnabledProtocols(new String[] {protocol});
    server.setNeedClientAuth(true);
    try (var receiver = new Receiver(server)) {
      Trial.of(rig, receiver.url()).assertWillBeRetried("tls_error", "client certificate");
    }
  }

  @Test
  void plainHttpOnThePortIsATlsError() throws IOException {
    try (var listener =
        new Listener(
            Listener.plain(),
            socket -> {
              socket.getOutputStream().write("HTTP/1.1 200 PRIVATE\r\n\r\n".getBytes(UTF_8));
              socket.getInputStream().transferTo(OutputStream.nullOutputStream());
            })) {
      Trial.of(rig, listener.url()).assertWillBeRetried("tls_error", "must speak TLS");
    }
  }

  private static Authority chain(Authority... links) {
    List<X509Certificate> chain = Stream.of(links).map(Authority::certificate).toList();
    return new Authority(links[0].key(), links[0].certificate(), chain);
  }
}
