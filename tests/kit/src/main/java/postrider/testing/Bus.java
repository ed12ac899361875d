package postrider.testing;

import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import postrider.dev.run.QueueSource;
import postrider.runtime.json.Fields;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.Target;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** An EventBridge bus in the emulator, with a rule that collects Postrider's events in a queue. */
public final class Bus implements AutoCloseable {
  public final String name = "bus-" + UUID.randomUUID();
  private final EventBridgeClient events = TestEmulator.get().client(EventBridgeClient.builder());
  private final SqsClient sqs = TestEmulator.get().client(SqsClient.builder());
  private final QueueSource alerts =
      new QueueSource(sqs, sqs.createQueue(create -> create.queueName(name)).queueUrl());

  public Bus() {
    events.createEventBus(create -> create.name(name));
    String arn =
        sqs.getQueueAttributes(
                get -> get.queueUrl(alerts.url()).attributeNames(QueueAttributeName.QUEUE_ARN))
            .attributes()
            .get(QueueAttributeName.QUEUE_ARN);
    route("postrider", Target.builder().arn(arn));
  }

  public void route(String source, Target.Builder target) {
    events.putRule(
        put ->
            put.eventBusName(name).name(source).eventPattern("{\"source\":[\"" + source + "\"]}"));
    events.putTargets(
        put -> put.eventBusName(name).rule(source).targets(target.id("target").build()));
  }

  public void put(String source, String detail) {
    events.putEvents(
        put ->
            put.entries(
                entry ->
                    entry.eventBusName(name).source(source).detailType("test").detail(detail)));
  }

  /** Waits for at least this many of Postrider's events, and takes all that have arrived. */
  public List<Fields> take(int count) {
    var taken = new ArrayList<Fields>();
    Soon.holds(
        () -> {
          List<SQSEvent.SQSMessage> batch = alerts.receive();
          alerts.delete(batch);
          batch.forEach(message -> taken.add(Fields.of(message.getBody())));
          return taken.size() >= count;
        });
    return taken;
  }

  @Override
  public void close() {
    events.close();
    sqs.close();
  }
}
