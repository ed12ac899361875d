package postrider.jobs;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import io.micronaut.context.ApplicationContext;
import java.util.ArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.runtime.BatchResponses;
import postrider.runtime.Deadline;
import postrider.runtime.Functions;
import postrider.store.queue.JobMessage;

/** Lambda's entry point for the jobs queue. Each message is one step of one job. */
public final class JobHandler implements RequestHandler<SQSEvent, SQSBatchResponse> {
  private static final Logger LOG = LoggerFactory.getLogger(JobHandler.class);

  private final JobRunner runner;

  public JobHandler() {
    this(Functions.start());
  }

  public JobHandler(ApplicationContext beans) {
    this.runner = beans.getBean(JobRunner.class);
  }

  @Override
  public SQSBatchResponse handleRequest(SQSEvent batch, Context invocation) {
    var failures = new ArrayList<String>();
    for (SQSEvent.SQSMessage record : batch.getRecords()) {
      try {
        runner.step(JobMessage.parse(record.getBody()), Deadline.of(invocation));
      } catch (RuntimeException e) {
        LOG.error("A job's step failed, and will be done again", e);
        failures.add(record.getMessageId());
      }
    }
    return BatchResponses.failing(failures);
  }
}
