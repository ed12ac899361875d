package postrider.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CachedTest {
  final Clock clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
  final Cached<String> cached = new Cached<>(clock, Duration.ofSeconds(10));

  /**
   * Ten senders that each waited for KMS to time out, one after another, would outlast their
   * invocation.
   */
  @Test
  void callersThatWaitedForAFetchShareItsFailureAndTheNextOneTriesAgain() {
    var fetches = new AtomicInteger();
    var answer = new CompletableFuture<String>();
    Supplier<String> fetch =
        () -> {
          fetches.incrementAndGet();
          return answer.join();
        };
    List<FutureTask<String>> calls =
        Stream.generate(() -> new FutureTask<>(() -> cached.get(fetch))).limit(10).toList();
    List<Thread> threads = calls.stream().map(Thread::new).toList();
    threads.forEach(Thread::start);
    await()
        .until(
            () ->
                fetches.get() == 1
                    && threads.stream().filter(CachedTest::isWaitingForLock).count() == 9);

    answer.completeExceptionally(new IllegalStateException("down"));

    calls.forEach(call -> assertThatThrownBy(call::get).hasRootCauseMessage("down"));
    assertThat(fetches).hasValue(1);
    assertThat(cached.get(() -> "up")).isEqualTo("up");
  }

  private static boolean isWaitingForLock(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return thread.getState() == Thread.State.BLOCKED
        && stack.length > 0
        && stack[0].getClassName().equals(Cached.class.getName());
  }
}
