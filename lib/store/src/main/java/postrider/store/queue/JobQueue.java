package postrider.store.queue;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Wakes the job function. If a message cannot be sent, the sweeper sends another. */
@Singleton
public final class JobQueue {
  private static final Logger LOG = LoggerFactory.getLogger(JobQueue.class);

  private final SqsClient sqs;
  private final String url;
  private final Clock clock;

  JobQueue(SqsClient sqs, Variables variables, Clock clock) {
    this.sqs = sqs;
    this.url = variables.required("POSTRIDER_JOBS_QUEUE");
    this.clock = clock;
  }

  public void send(List<JobMessage> messages) {
    Parallel.chunks(messages, Messages.BATCH).forEach(this::sendBatch);
  }

  private void sendBatch(List<JobMessage> batch) {
    Instant now = clock.instant();
    var entries =
        Messages.entries(
            batch, (id, one) -> Messages.entry(id, one.body(), now, one.due()).build());
    try {
      sqs.sendMessageBatch(send -> send.queueUrl(url).entries(entries))
          .failed()
          .forEach(failure -> LOG.warn("Could not queue a job's step: {}", failure.code()));
    } catch (SdkException | CancellationException e) {
      LOG.warn("Could not queue a job's step", e);
    }
  }
}
