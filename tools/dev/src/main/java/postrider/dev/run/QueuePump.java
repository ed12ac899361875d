package postrider.dev.run;

import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.Parallel;

/** Feeds a queue to a handler, with several invocations at once as Lambda does. */
final class QueuePump implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(QueuePump.class);

  private final int concurrency;
  private final Semaphore free;
  private final ExecutorService invocations =
      Executors.newCachedThreadPool(Parallel.daemons("invocation"));
  private final Pump pump;

  QueuePump(
      Mapping mapping, QueueSource source, RequestHandler<SQSEvent, SQSBatchResponse> handler) {
    concurrency = mapping.concurrency();
    free = new Semaphore(concurrency);
    pump =
        new Pump(
            "queue",
            Duration.ofMillis(100),
            () -> {
              // Only this thread takes permits, so one that is free now stays free.
              free.acquireUninterruptibly();
              free.release();
              List<SQSEvent.SQSMessage> batch = source.receive(mapping.batchSize());
              if (!batch.isEmpty()) {
                free.acquireUninterruptibly();
                invocations.execute(() -> invoke(source, batch, handler));
              }
              return batch.size() == mapping.batchSize();
            });
  }

  private void invoke(
      QueueSource source,
      List<SQSEvent.SQSMessage> batch,
      RequestHandler<SQSEvent, SQSBatchResponse> handler) {
    try {
      source.deliver(batch, handler, Invocation.start());
    } catch (RuntimeException e) {
      LOG.warn("An invocation failed, and its messages will come again", e);
    } finally {
      free.release();
    }
  }

  void nudge() {
    pump.nudge();
  }

  /** Waits for the invocations under way, so that their outcomes are recorded. */
  @Override
  public void close() {
    pump.close();
    free.acquireUninterruptibly(concurrency);
    invocations.shutdown();
  }
}
