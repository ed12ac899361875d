package postrider.core.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.admission.AdmissionPolicy.Decision;
import postrider.core.delivery.Source;
import postrider.core.destination.Identity;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.signing.Scheme;

class AdmissionPolicyTest {
  static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  static final List<Source> SOURCES = List.of(Source.FRESH, Source.SLOW, Source.PROBE);
  static final AdmissionPolicy.Tokens NO_BUCKET = (rate, wanted) -> fail("It has no rate limit");

  @ParameterizedTest
  @CsvSource({
    ", false, SEND SEND SEND",
    ", true, REQUEUE SEND SEND",
    "SUSPENDED, true, BACKLOG BACKLOG SEND",
    "PAUSED, true, BACKLOG BACKLOG BACKLOG"
  })
  void aPauseOrSuspensionTakesPrecedenceOverSlowness(Hold hold, boolean slow, String decisions) {
    var admission =
        new AdmissionPolicy(
            endpoint(null).withHold(hold), NOW.plusMillis(slow ? 1 : 0), Optional.empty());

    assertThat(admission.decisions(SOURCES, NOW, source -> true, NO_BUCKET))
        .map(Decision::name)
        .containsExactly(decisions.split(" "));
  }

  @Test
  void onlySendableDeliveriesTakeTokensAndTheLastAreBacklogged() {
    var slow = new AdmissionPolicy(endpoint(5), NOW.plusSeconds(1), Optional.empty());

    assertThat(slow.decisions(SOURCES, NOW, source -> true, (rate, wanted) -> wanted - 1))
        .containsExactly(Decision.REQUEUE, Decision.SEND, Decision.BACKLOG);
    assertThat(slow.decisions(List.of(Source.FRESH), NOW, source -> true, NO_BUCKET))
        .containsExactly(Decision.REQUEUE);
  }

  @Test
  void atTheTenantLimitOnlyAProbeIsSentAndAReleasedDeliveryIsRequeued() {
    var quick = new AdmissionPolicy(endpoint(null), NOW, Optional.empty());
    List<Source> all = List.of(Source.FRESH, Source.SLOW, Source.RELEASED, Source.PROBE);

    assertThat(quick.decisions(all, NOW, source -> fail("It needs no permit"), NO_BUCKET))
        .containsOnly(Decision.SEND);
    assertThat(
            quick
                .withProjectSlowUntil(NOW.plusSeconds(1))
                .decisions(all, NOW, source -> false, NO_BUCKET))
        .containsExactly(Decision.BACKLOG, Decision.BACKLOG, Decision.REQUEUE, Decision.SEND);
  }

  @Test
  void aStreakSurvivesAChangeOfOptionsButNotAPause() {
    var breaker = new Breaker(2, Duration.ofHours(1), Duration.ofHours(1));
    var failing = new AdmissionPolicy(endpoint(null), NOW, Optional.of(new Breaker.Streak(2, NOW)));
    Instant later = NOW.plus(breaker.span());

    assertThat(failing.trips(breaker, later.minusMillis(1))).isFalse();
    assertThat(failing.changedTo(endpoint(5)).trips(breaker, later)).isTrue();
    assertThat(failing.changedTo(endpoint(null).withHold(Hold.PAUSED)).streak()).isEmpty();
  }

  private static Endpoint endpoint(Integer rate) {
    var options =
        Options.NONE
            .copy()
            .rateLimitPerSecond(rate)
            .circuitBreaker(true)
            .signatureScheme(Scheme.HEX)
            .build();
    var spec =
        new EndpointSpec(
            "n",
            Target.http("https://example.com"),
            options,
            Labels.NONE,
            Identity.Change.NONE,
            Optional.empty(),
            Set.of());
    return EndpointWithSecrets.create(spec, NOW, new Random(1)).endpoint();
  }
}
