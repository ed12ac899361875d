package postrider.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;

/** One emulator for the whole test run. Each test class makes its own stack in it. */
public final class TestEmulator {
  public static final boolean IS_LOCALSTACK = Boolean.getBoolean("postrider.localstack");

  private static final Set<String> NOT_IN_LOCALSTACK = Set.of("SES v2");

  /** LocalStack has room for 100 streams. No test uses a stack this much older than the newest. */
  private static final int MAX_STACKS_IN_LOCALSTACK = 20;

  private static final AtomicInteger STACKS = new AtomicInteger();
  private static final Deque<Storage> inLocalStack = new ArrayDeque<>();
  private static Emulator emulator;

  private TestEmulator() {}

  public static synchronized Emulator get() {
    if (emulator == null) {
      emulator = Unchecked.get(() -> IS_LOCALSTACK ? localStack() : miniStack());
    }
    return emulator;
  }

  public static Storage newStorage() {
    if (!IS_LOCALSTACK) {
      return Unchecked.get(() -> Storage.deploy(get(), "test-" + STACKS.incrementAndGet()));
    }
    synchronized (inLocalStack) {
      keepStacks(MAX_STACKS_IN_LOCALSTACK - 1);
      inLocalStack.add(Unchecked.get(() -> Storage.temporary(get(), "test-")));
      return inLocalStack.getLast();
    }
  }

  /** Skips the test if the emulator lacks this service. */
  public static void assumeItHas(String service) {
    assumeFalse(
        IS_LOCALSTACK && NOT_IN_LOCALSTACK.contains(service),
        "LocalStack's free edition has no " + service);
  }

  private static Emulator localStack() throws Exception {
    if (System.getenv("AWS_ENDPOINT_URL") != null) {
      // This emulator outlives the JVM.
      Runtime.getRuntime().addShutdownHook(new Thread(() -> keepStacks(0)));
    }
    return LocalStack.findOrStart();
  }

  private static void keepStacks(int newest) {
    synchronized (inLocalStack) {
      while (inLocalStack.size() > newest) {
        inLocalStack.removeFirst().delete();
      }
    }
  }

  /** The emulator stops by itself when this JVM does. */
  private static Emulator miniStack() throws Exception {
    return MiniStack.loggingTo(Path.of("target/emulator").toAbsolutePath()).emulator();
  }
}
