package postrider.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import postrider.dev.run.Invocation;
import postrider.runtime.JsonLayout;

/**
 * Meters invocations and their log lines. How long one takes on AWS cannot be measured here, so it
 * is worked out from the CPU time that it took here and the calls that it made.
 */
final class Lambda extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
  static final String ASSUMED =
      "512 MB, which is 0.29 vCPU; 15 ms for each AWS call that is waited for; a receiver answers in 100 ms";

  private static final double GIGABYTES = Invocation.start().getMemoryLimitInMB() / 1024.0;
  private static final double CALL_SECONDS = 0.015;

  /** A function has one vCPU at 1,769 MB. */
  private static final double VCPU = Invocation.start().getMemoryLimitInMB() / 1769.0;

  private static final double RECEIVER_SECONDS = 0.1;

  /** Calls after an invocation's first two are made in parallel, this many at a time. */
  private static final int PARALLEL_CALLS = 16;

  /** What CloudWatch Logs adds to each line. */
  private static final int LINE_OVERHEAD = 26;

  /** Lambda's own START, END and REPORT lines. */
  private static final int PLATFORM_BYTES = 260 + 3 * LINE_OVERHEAD;

  private final Map<Long, Long> cpuByThread = new HashMap<>();
  private final Meter meter;
  private final Logger logs = (Logger) LoggerFactory.getLogger("postrider");

  Lambda(Meter meter) {
    this.meter = meter;
    start();
    logs.addAppender(this);
    logs.setAdditive(false);
  }

  /** Invocations must not overlap, or their calls could not be told apart. */
  synchronized <T> T invoke(Supplier<T> handler, boolean callsReceivers) {
    int before = meter.calls();
    long cpuBefore = cpuNanos();
    T result = handler.get();
    double cpuSeconds = (cpuNanos() - cpuBefore) / 1e9;
    int calls = meter.calls() - before;
    double waits = Math.min(calls, 2) + Math.ceil(Math.max(0, calls - 2) / (double) PARALLEL_CALLS);
    double seconds = waits * CALL_SECONDS + (callsReceivers ? RECEIVER_SECONDS : 0);
    meter
        .usage()
        .add(Item.INVOCATIONS, 1)
        .add(Item.WAITING_GB_SECONDS, seconds * GIGABYTES)
        .add(Item.CPU_GB_SECONDS, cpuSeconds / VCPU * GIGABYTES)
        .add(Item.BYTES_LOGGED, PLATFORM_BYTES);
    return result;
  }

  /** Returns the CPU time of this thread and of the threads that the functions start. */
  private long cpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (thread != null && thread.getThreadName().startsWith("postrider-")) {
        cpuByThread.merge(
            thread.getThreadId(), threads.getThreadCpuTime(thread.getThreadId()), Math::max);
      }
    }
    return threads.getCurrentThreadCpuTime()
        + cpuByThread.values().stream().mapToLong(nanos -> nanos).sum();
  }

  @Override
  protected void append(ILoggingEvent event) {
    meter
        .usage()
        .add(
            Item.BYTES_LOGGED,
            new JsonLayout().doLayout(event).getBytes(UTF_8).length + LINE_OVERHEAD);
  }

  @Override
  public void close() {
    logs.detachAppender(this);
    logs.setAdditive(true);
  }
}
