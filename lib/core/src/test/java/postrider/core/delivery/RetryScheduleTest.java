package postrider.core.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryScheduleTest {
  private final RetrySchedule schedule = new RetrySchedule(List.of(Duration.ofSeconds(100)));
  private final Random random = new Random(1);

  @Test
  void jitterFillsTenPercentEitherWay() {
    var waits =
        Stream.generate(() -> schedule.after(1, Duration.ZERO, random).orElseThrow())
            .limit(1000)
            .mapToLong(Duration::toMillis)
            .summaryStatistics();
    assertThat(waits.getMin()).isBetween(90_000L, 91_000L);
    assertThat(waits.getMax()).isBetween(109_000L, 110_000L);
  }

  @Test
  void theReceiverCanLengthenAWaitButNotShortenOrAddOne() {
    assertThat(schedule.after(1, Duration.ofHours(1), random)).contains(Duration.ofHours(1));
    assertThat(schedule.after(1, Duration.ofSeconds(1), random).orElseThrow())
        .isGreaterThanOrEqualTo(Duration.ofSeconds(90));
    assertThat(schedule.after(2, Duration.ofHours(1), random)).isEmpty();
  }
}
