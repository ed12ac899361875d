package postrider.cli.stack;

import java.time.Duration;
import java.util.function.ObjIntConsumer;
import postrider.cli.Terminal;

/**
 * Prints how many things of each kind are done, every few seconds and when the kind is finished.
 */
final class Progress implements ObjIntConsumer<String>, AutoCloseable {
  private static final Duration EVERY = Duration.ofSeconds(5);

  private final Terminal terminal;
  private String kind = "";
  private String pendingLine = "";
  private long printedAt;

  Progress(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void accept(String next, int count) {
    boolean another = !next.equals(kind);
    if (another) {
      close();
    }
    kind = next;
    pendingLine = "%,9d  %s".formatted(count, kind);
    if (another) {
      printedAt = System.nanoTime();
    } else if (System.nanoTime() - printedAt > EVERY.toNanos()) {
      close();
    }
  }

  @Override
  public void close() {
    if (!pendingLine.isEmpty()) {
      terminal.note(pendingLine);
    }
    pendingLine = "";
    printedAt = System.nanoTime();
  }
}
