package postrider.core.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static postrider.core.Refusals.assertRefused;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;

class DeliveryTest {
  private static final Outcome ANSWERED = new Outcome(200, null, null);
  private static final Outcome REFUSED = new Outcome(500, ErrorCode.HTTP_STATUS, "why");
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  private static final DeliveryPolicy POLICY =
      new DeliveryPolicy(
          new RetrySchedule(
              Stream.of("10S", "1M", "5M", "30M", "2H", "8H", "24H")
                  .map(wait -> Duration.parse("PT" + wait))
                  .toList()),
          Duration.ofSeconds(10),
          Duration.ofDays(30),
          Duration.ofMinutes(5));
  private final Random random = new Random(1);
  private final EventId eventId = new EventId("e");
  private final Delivery fresh =
      Delivery.fromFanOut(
          new Event(
              new ProjectId("p"),
              EventKey.of(eventId, NOW, 4),
              new EventHeader(eventId, new EventType("t"), 1, NOW, null),
              NOW.plus(POLICY.retention())),
          EndpointId.random(random),
          NOW);

  @Test
  void aClaimCountsNothingAndKeepsOthersOutUntilItExpires() {
    Delivery claimed = fresh.claimed(NOW, POLICY);
    Instant expiry = NOW.plus(POLICY.lease());

    assertThat(claimed.attemptCount()).isZero();
    assertThat(claimed.awaitsAttempt(NOW, expiry.minusMillis(1))).isFalse();
    assertThat(claimed.awaitsAttempt(NOW, expiry)).isTrue();
    assertThatIllegalStateException().isThrownBy(() -> claimed.claimed(NOW, POLICY));
    assertThatIllegalStateException().isThrownBy(() -> fresh.claimed(NOW.minusMillis(1), POLICY));
  }

  @Test
  void onlyAnOutcomeWithNoErrorDelivers() {
    assertThat(after(fresh, ANSWERED).status()).isEqualTo(DeliveryStatus.DELIVERED);
    assertThat(after(fresh, REFUSED).status()).isEqualTo(DeliveryStatus.PENDING);
  }

  @ParameterizedTest
  @CsvSource({
    "timeout,PENDING",
    "dns_error,PENDING",
    "connection_error,PENDING",
    "tls_error,PENDING",
    "destination_not_public,FAILED",
    "invalid_destination,FAILED",
    "payload_too_large,FAILED"
  })
  void anErrorIsRetriedOrEndsTheDelivery(String code, DeliveryStatus status) {
    Delivery next = after(fresh, Outcome.failed(ErrorCode.of(code), "why"));
    assertThat(next.status()).isEqualTo(status);
    assertThat(next.attemptCount()).isEqualTo(1);
  }

  @Test
  void aManualRetryFollowsTheState() {
    Delivery leased = fresh.claimed(NOW, POLICY);
    Instant expiry = NOW.plus(POLICY.lease());

    assertThat(fresh.retried(NOW, POLICY)).isEmpty();
    assertRefused(Refusal.Kind.CONFLICT, "being attempted", () -> leased.retried(NOW, POLICY));
    assertRefused(
        Refusal.Kind.CONFLICT, "been delivered", () -> after(fresh, ANSWERED).retried(NOW, POLICY));
    assertThat(leased.retried(expiry, POLICY).orElseThrow().awaitsAttempt(expiry, expiry)).isTrue();
    for (Delivery before : List.of(failing(1), failing(8))) {
      Delivery retried = before.retried(NOW, POLICY).orElseThrow();
      assertThat(retried.awaitsAttempt(NOW, NOW)).isTrue();
      assertThat(retried.attempts()).isEqualTo(before.attempts());
    }
  }

  @Test
  void retriesDoNotRestartTheScheduleAndTheLastFiftyAttemptsAreKept() {
    assertThat(failing(7).status()).isEqualTo(DeliveryStatus.PENDING);
    assertThat(List.of(failing(8), failing(9)))
        .extracting(Delivery::status)
        .containsOnly(DeliveryStatus.FAILED);
    assertThat(failing(60).attempts())
        .extracting(Attempt::number)
        .isEqualTo(IntStream.rangeClosed(11, 60).boxed().toList());
  }

  @Test
  void remindersDoubleUntilASenderClaimsTheDelivery() {
    Delivery delivery = fresh;
    Instant at = NOW;
    for (int minutes : List.of(5, 10, 20, 40, 80)) {
      at = at.plus(Duration.ofMinutes(minutes));
      assertThat(delivery.reminded(at.minusMillis(1), POLICY)).isEmpty();
      delivery = delivery.reminded(at, POLICY).orElseThrow();
      assertThat(delivery.scheduled().dueAt()).isEqualTo(NOW);
    }
    Delivery claimed = delivery.claimed(at, POLICY);
    assertThat(claimed.reminded(at, POLICY)).isEmpty();
    assertThat(claimed.reminded(at.plus(POLICY.lease()), POLICY)).isPresent();
  }

  @Test
  void aReminderChangesNothingElseOfAState() {
    for (Delivery before :
        List.of(
            fresh,
            fresh.claimed(NOW, POLICY),
            fresh.blocked(NOW, POLICY),
            fresh.backlogged().pulled(NOW, Duration.ofMinutes(1), POLICY).orElseThrow())) {
      Delivery after = before.reminded(NOW.plus(Duration.ofDays(1)), POLICY).orElseThrow();

      assertThat(after.scheduled().reminder()).isNotEqualTo(before.scheduled().reminder());
      assertThat(after.state())
          .hasSameClassAs(before.state())
          .usingRecursiveComparison()
          .ignoringFields("reminder")
          .isEqualTo(before.state());
    }
  }

  @Test
  void onlyAFinishedDeliveryExpires() {
    Instant expiry = NOW.plus(Duration.ofDays(30));
    assertThat(failing(8).isServedAt(expiry.minusMillis(1))).isTrue();
    assertThat(failing(8).isServedAt(expiry)).isFalse();
    assertThat(failing(7).isServedAt(Instant.MAX)).isTrue();
  }

  @Test
  void theDeliveryOfAServiceEventCausesNoOther() {
    var service =
        new Delivery(
            fresh.project(),
            fresh.id(),
            eventId,
            EventType.DELIVERY_FAILED,
            NOW,
            List.of(),
            null,
            fresh.state(),
            null);
    assertThat(ServiceEvents.about(fresh, EventType.DELIVERY_FAILED, NOW, random)).isPresent();
    assertThat(ServiceEvents.about(service, EventType.DELIVERY_FAILED, NOW, random)).isEmpty();
  }

  @Property(seed = "1", tries = 200)
  void anIdCarriesItsEventsAcceptanceAndShard(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 256) int shards) {
    var seeded = new Random(seed);
    EventId event = EventId.random(seeded);
    var id = new DeliveryId(EventKey.of(event, NOW, shards), EndpointId.random(seeded));

    assertThat(UUID.fromString(event.value()).version()).isEqualTo(4);
    assertThat(DeliveryId.parse(id.toString())).contains(id);
    assertThat(DeliveryId.parse(id + "0")).isEmpty();
    assertThat(EndpointId.parse(id.endpoint().toString())).contains(id.endpoint());
    assertThat(id.event().acceptedAt()).isEqualTo(NOW);
    assertThat(id.event().shard()).isBetween(0, shards - 1);
  }

  private Delivery failing(int times) {
    Delivery delivery = fresh;
    for (int i = 0; i < times; i++) {
      delivery = after(delivery.retried(NOW, POLICY).orElse(delivery), REFUSED);
    }
    return delivery;
  }

  private Delivery after(Delivery delivery, Outcome outcome) {
    return delivery
        .claimed(NOW, POLICY)
        .attempted(
            new Attempt(delivery.attemptCount() + 1, NOW, Duration.ZERO, outcome, false, null),
            Duration.ZERO,
            POLICY,
            random);
  }

  @ParameterizedTest
  @CsvSource({"P30D, P61D, false", "P30D, P62D, true", "PT6H, PT46H, false", "PT6H, PT47H, true"})
  void aBlockedDeliveryOutlastsTheScheduleAndTwiceTheRetention(
      Duration retention, Duration waited, boolean skipped) {
    Delivery blocked = fresh.blocked(NOW, POLICY);

    assertThat(
            blocked
                .blockedTooLong(
                    Optional.of(fresh), NOW.plus(waited), policyWithRetention(retention))
                .isPresent())
        .isEqualTo(skipped);
  }

  @Test
  void aBlockedDeliveryOutlastsOneThatFailedUnderALongerRetention() {
    Delivery head = fresh.givenUp(ErrorCode.ENDPOINT_UNAVAILABLE, NOW, POLICY);

    assertThat(
            fresh
                .blocked(NOW, POLICY)
                .blockedTooLong(
                    Optional.of(head),
                    NOW.plus(Duration.ofDays(29)),
                    policyWithRetention(Duration.ofDays(7))))
        .isEmpty();
  }

  private static DeliveryPolicy policyWithRetention(Duration retention) {
    return new DeliveryPolicy(POLICY.schedule(), POLICY.timeout(), retention, POLICY.lostAfter());
  }
}
