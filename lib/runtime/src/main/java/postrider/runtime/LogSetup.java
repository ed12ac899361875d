package postrider.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;

/** Logs go to standard output as JSON. This is set up in code, which starts faster than XML. */
public final class LogSetup extends ContextAwareBase implements Configurator {
  @Override
  public ExecutionStatus configure(LoggerContext logs) {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(logs);
    encoder.setLayout(new JsonLayout());
    encoder.setCharset(UTF_8);
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(logs);
    console.setEncoder(encoder);
    console.start();
    logs.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
    logs.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
    logs.getLogger("postrider").setLevel(Level.INFO);
    // Its warnings can quote a URL or a receiver's reply.
    logs.getLogger("org.apache.hc").setLevel(Level.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }
}
