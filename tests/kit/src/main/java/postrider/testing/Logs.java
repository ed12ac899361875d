package postrider.testing;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;
import postrider.runtime.JsonLayout;
import postrider.runtime.json.Fields;

/** Captures log lines from its creation until it is closed. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public Logs() {
    start();
    root.addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    lines.add(new JsonLayout().doLayout(event));
  }

  public List<String> lines() {
    return List.copyOf(lines);
  }

  /** The lines with this message, such as "audit" or "attempt". */
  public List<Fields> of(String message) {
    return lines.stream()
        .map(Fields::of)
        .filter(line -> line.text("message").equals(message))
        .toList();
  }

  /** A metric's value in each record that has it. */
  public List<Long> metric(String name) {
    return of("metrics").stream()
        .flatMap(record -> record.integer(name, 0, 1000).stream())
        .toList();
  }

  @Override
  public void close() {
    root.detachAppender(this);
  }
}
