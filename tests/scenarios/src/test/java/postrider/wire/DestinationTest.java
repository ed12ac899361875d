package postrider.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static postrider.testing.Authority.ROOT;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Of loopback, 127.0.0.2, 127.0.0.3 and ::1 count as public here, and 127.0.0.1 does not. */
class DestinationTest {
  private static final String HOST = "hooks.test";

  @AutoClose static final Rig rig = Rig.start("ALLOWED_NETWORKS", "127.0.0.2/31,::1");
  @AutoClose final Receiver inside = Receiver.tls();

  @AutoClose
  final Receiver outside =
      new Receiver(Unchecked.get(() -> Listener.tls(ROOT.issue(HOST), "127.0.0.2")));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "[::ffff:127.0.0.1]",
        "[::ffff:7f00:1]",
        "2130706433",
        "0x7f.1",
        "ab_cd.test",
        "bücher.test"
      })
  void anAddressThatIsNotPublicIsNeverConnectedTo(String host) {
    rig.names.point("ab_cd.test", "127.0.0.1");
    rig.names.point("xn--bcher-kva.test", "127.0.0.1");
    Trial.of(rig, inside.url(host, "/"))
        .assertFailedAtOnce("destination_not_public", "no public address");
    assertThat(inside.connections()).isZero();
  }

  @Test
  void ofMixedAnswersOnlyThePublicOneIsUsed() throws IOException {
    rig.names.point(HOST, "127.0.0.1", "127.0.0.2");
    try (var twin =
        new Receiver(new ServerSocket(outside.port(), 1, InetAddress.getLoopbackAddress()))) {
      Trial.of(rig, outside.url(HOST, "/")).assertAnswered(204);
      assertThat(twin.connections()).isZero();
    }
  }

  @Test
  void eachAttemptAsksDnsOnceSoRebindingGainsNothing() throws IOException {
    var asked = new AtomicInteger();
    rig.names.answer(
        "rebound.test",
        () ->
            List.of(
                InetAddress.getAllByName(
                    asked.incrementAndGet() == 1 ? "127.0.0.2" : "127.0.0.1")));
    try (var receiver =
        new Receiver(Listener.tls(ROOT.issue("rebound.test"), "127.0.0.2")).answers(500)) {
      Trial trial = Trial.of(rig, receiver.url("rebound.test", "/"));
      trial.assertAnswered(500);
      rig.advanceToNextAttempt(trial.delivery());

      assertThat(trial.delivery().text("lastErrorCode")).isEqualTo("destination_not_public");
      assertThat(asked).hasValue(2);
      assertThat(receiver.requests()).hasSize(1);
    }
  }

  @Test
  void anAddressThatRefusesGivesWayToTheNext() throws IOException {
    try (Socket refusing = Listener.refusing("127.0.0.3", outside.port())) {
      String url = outside.url(HOST, "/");
      rig.names.point(HOST, refusing.getLocalAddress().getHostAddress());
      Trial.of(rig, url).assertWillBeRetried("connection_error", "refused");
      rig.names.point(HOST, "127.0.0.3", "127.0.0.2");
      Trial.of(rig, url).assertAnswered(204);
    }
  }

  @Test
  void anAddressThatRefusesDoesNotHideAnothersBadCertificate() throws IOException {
    try (Socket refusing = Listener.refusing("127.0.0.3", outside.port())) {
      rig.names.point("other.test", "127.0.0.2", refusing.getLocalAddress().getHostAddress());
      Trial.of(rig, outside.url("other.test", "/")).assertWillBeRetried("tls_error", "host name");
    }
  }

  @Test
  void aNameThatDoesNotResolveIsTriedAgain() {
    Trial trial = Trial.of(rig, outside.url("unknown.test", "/"));
    trial.assertWillBeRetried("dns_error", "did not resolve");
    rig.advanceToNextAttempt(trial.delivery());
    assertThat(trial.delivery().number("attemptCount")).isEqualTo(2);
  }

  @Test
  void anIpv6LiteralIsReachedAndKeepsItsBrackets() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
    try (var receiver = new Receiver(Listener.tls(ROOT.issue("::1"), "::1"))) {
      Trial.of(rig, receiver.url("[::1]", "/")).assertAnswered(204);
      assertThat(receiver.requests().get(0).header("Host")).isEqualTo("[::1]:" + receiver.port());
    }
  }

  @Test
  void noProxyIsTakenFromTheEnvironment() {
    rig.names.point(HOST, "127.0.0.2");
    var asked = new CopyOnWriteArrayList<URI>();
    ProxySelector original = ProxySelector.getDefault();
    ProxySelector.setDefault(
        new ProxySelector() {
          @Override
          public List<Proxy> select(URI uri) {
            asked.add(uri);
            return List.of(Proxy.NO_PROXY);
          }

          @Override
          public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
        });
    try {
      Trial.of(rig, outside.url(HOST, "/")).assertAnswered(204);
    } finally {
      ProxySelector.setDefault(original);
    }
    assertThat(asked).noneMatch(uri -> uri.getPort() == outside.port());
  }

  @Test
  void aStoredUrlThatCannotBeUsedFailsAtOnce() {
    Trial trial = Trial.published(rig, outside.url(HOST, "/"), "{}");
    overwrite("CONTROL", trial, "url", outside.url(HOST, "/PRIVATE").replace("https", "http"));
    rig.settle();
    trial.assertFailedAtOnce("invalid_destination", "https://");
    assertThat(outside.connections()).isZero();
  }

  @Test
  void aStoredEnvelopeThatIsTooLargeFailsAtOnce() {
    Trial trial = Trial.published(rig, outside.url(HOST, "/"), "{}");
    rig.fanOut();
    overwrite("EVENTS", trial, "data", "{\"PRIVATE\":\"" + "x".repeat(262_144) + "\"}");
    rig.settle();
    trial.assertFailedAtOnce("payload_too_large", "262144");
    assertThat(outside.connections()).isZero();
  }

  private static void overwrite(String table, Trial trial, String column, String value) {
    var row =
        new HashMap<>(
            rig.rows(table).stream()
                .filter(
                    item ->
                        item.get("pk").s().contains(trial.tenant().id())
                            && item.containsKey(column))
                .findFirst()
                .orElseThrow());
    row.put(column, AttributeValue.fromS(value));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output(table + "_TABLE")).item(row));
  }
}
