package postrider.core.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import java.time.Instant;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.Refusal;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;
import postrider.core.destination.Target;
import postrider.core.event.Envelope;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;

class EndpointTest {
  @Property(seed = "1")
  void anEndpointReceivesWhatOccurredWhileItWasActive(
      @ForAll @IntRange(max = 9) int occurred, @ForAll @IntRange(min = 3, max = 8) int disabled) {
    var active =
        new Endpoint(
            new EndpointId("0".repeat(16)),
            "n",
            Target.http("https://example.com"),
            Instant.ofEpochMilli(3),
            null,
            null,
            null,
            Set.of(),
            Options.NONE,
            Secrets.Hints.NONE,
            Labels.NONE,
            Health.OK);
    Instant at = Instant.ofEpochMilli(occurred);
    RoutableEvent event = routable(new EventType("t"), at);

    assertThat(active.receives(event)).isEqualTo(occurred >= 3);
    assertThat(
            active.disabled(Instant.ofEpochMilli(disabled)).disabled(Instant.MAX).receives(event))
        .isEqualTo(occurred >= 3 && occurred < disabled);
    assertThat(active.receives(routable(EventType.DELIVERY_FAILED, at))).isFalse();
  }

  private static RoutableEvent routable(EventType type, Instant at) {
    var header = new EventHeader(new EventId("e"), type, 1, at, null);
    return new RoutableEvent(
        new Event(new ProjectId("p"), EventKey.of(header.id(), at, 1), header, Instant.MAX),
        at,
        at,
        () -> Envelope.of(header, "{}"));
  }

  @ParameterizedTest
  @CsvSource({
    "HTTPS://Example.COM,example.com,-1,/",
    "https://a_b.example:8443?q=a|b,a_b.example,8443,/?q=a|b",
    "https://example.com/a/../%2f//b,example.com,-1,/a/../%2f//b",
    "https://bücher.example/é,xn--bcher-kva.example,-1,/%C3%A9",
    "https://[2001:DB8::1]:1/@,2001:db8::1,1,/@"
  })
  void aUrlIsParsedAsItWasWritten(String url, String host, int port, String target) {
    assertThat(HttpUrl.parse(url, HttpHosts.NONE)).isEqualTo(new HttpUrl(true, host, port, target));
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost/,https://",
    "example.com,absolute",
    "' https://example.com',whitespace",
    "https://example.com/#,fragment",
    "https://@example.com,user",
    "https:///a,host",
    "https://a..b,host",
    "https://[1:2],IPv6",
    "https://example.com:0,port",
    "https://example.com:65536,port",
    "https://example.com/%zz,%25",
    "https://faß.example,xn--"
  })
  void aBadUrlIsRefusedWithItsCause(String url, String cause) {
    assertRefused(Refusal.Kind.INVALID, cause, () -> HttpUrl.parse(url, HttpHosts.NONE));
  }

  @Test
  void plainHttpIsForLocalLoopbackAlone() {
    assertThat(HttpUrl.parse("http://localhost:1/", HttpHosts.LOOPBACK).tls()).isFalse();
    assertRefused(
        Refusal.Kind.INVALID,
        "https://",
        () -> HttpUrl.parse("http://localhost.example.com/", HttpHosts.LOOPBACK));
  }

  @Test
  void aUrlMayHave2048Characters() {
    String url = "https://example.com/" + "a".repeat(2028);
    assertThat(HttpUrl.parse(url, HttpHosts.NONE).target()).hasSize(2029);
    assertRefused(Refusal.Kind.INVALID, "2048", () -> HttpUrl.parse(url + "a", HttpHosts.NONE));
    assertRefused(
        Refusal.Kind.INVALID,
        "host",
        () -> HttpUrl.parse("https://" + "a.".repeat(1000), HttpHosts.NONE));
  }
}
