package postrider.simulation;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import postrider.testing.Rig;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.CancellationReason;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.SqsRequest;
import software.amazon.awssdk.services.sts.model.StsException;
import software.amazon.awssdk.services.sts.model.StsRequest;

/**
 * Watches and breaks the functions' AWS calls. An error here is one that outlasted the SDK's
 * retries.
 */
final class SdkEdge implements ExecutionInterceptor {
  /** A busy machine must not add timeouts that no seed repeats. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Rig rig;
  private final Fate fate;
  private final Lambda lambda;
  private final Ledger ledger;
  private final BadAnswers answers;
  private final Quarantine quarantine;
  private final Watch watch;
  private final Accounts accounts;
  private final Runnable others;
  private final Runnable takeOver;
  private int throttled;

  SdkEdge(Rig rig, Simulation simulation) {
    this.rig = rig;
    this.fate = simulation.fate;
    this.lambda = simulation.lambda;
    this.ledger = simulation.ledger;
    this.answers = new BadAnswers(fate, ledger, simulation.queues);
    this.quarantine = simulation.quarantine;
    this.watch = simulation.watch;
    this.accounts = simulation.accounts;
    this.others = simulation::meanwhile;
    this.takeOver = simulation::takeOver;
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    SdkRequest request = context.request();
    if (request instanceof SendMessageBatchRequest send) {
      fate.check(
          send.entries().get(0).messageBody().startsWith("{"),
          "the simulation sees a call before the rig does",
          send.queueUrl());
    }
    betweenCalls(request);
    fate.pass(fate.between(1, 9));
    if (fate.tries(Fault.THROTTLING)) {
      throttled = (int) fate.between(1, 5);
    }
    if (throttled > 0 && !fate.calm) {
      throttled--;
      fate.hit(Fault.THROTTLING);
      throw failing(request, throttling(request));
    }
    if (fate.strikes(Fault.ERROR_BEFORE_CALL)) {
      throw failing(request, SdkClientException.create("The request was lost"));
    }
    if (Accounts.concerns(request)) {
      accounts.arrives(request);
    }
    if (request instanceof TransactWriteItemsRequest transaction
        && fate.strikes(Fault.TRANSACTION_CONFLICT)) {
      throw TransactionCanceledException.builder()
          .cancellationReasons(
              Collections.nCopies(
                  transaction.transactItems().size(),
                  CancellationReason.builder().code("TransactionConflict").build()))
          .build();
    }
    if (fate.tries(Fault.CALL_REPEATED_BY_SDK) && writeAhead(request)) {
      ledger.succeeded(request);
      fate.hit(Fault.CALL_REPEATED_BY_SDK);
      betweenCalls(request);
    }
    var sent = (AwsRequest) quarantine.prepare(answers.spoiled(request));
    return sent.toBuilder()
        .overrideConfiguration(
            sent.overrideConfiguration()
                .map(AwsRequestOverrideConfiguration::toBuilder)
                .orElseGet(AwsRequestOverrideConfiguration::builder)
                .apiCallTimeout(PATIENCE)
                .apiCallAttemptTimeout(PATIENCE)
                .build())
        .build();
  }

  @Override
  public SdkResponse modifyResponse(
      Context.ModifyResponse context, ExecutionAttributes attributes) {
    SdkResponse response = context.response();
    if (Accounts.concerns(context.request())) {
      return accounts.answered(context.request(), response);
    }
    ledger.succeeded(context.request());
    quarantine.succeeded(context.request(), response);
    if (response instanceof SendMessageBatchResponse whole) {
      SendMessageBatchResponse partial = answers.partial(whole);
      var entries = ((SendMessageBatchRequest) context.request()).entries();
      partial
          .successful()
          .forEach(sent -> watch.queued(entries.get(Integer.parseInt(sent.id())).messageBody()));
      return partial;
    }
    if (response instanceof QueryResponse page) {
      return answers.lagging(
          (QueryRequest) context.request(), answers.unreadable(page, lambda.current()));
    }
    return response instanceof BatchGetItemResponse batch ? answers.partial(batch) : response;
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    SdkRequest request = context.request();
    betweenCalls(request);
    if (hasEffect(request) && fate.strikes(Fault.ERROR_AFTER_CALL)) {
      throw failing(request, SdkClientException.create("The reply was lost"));
    }
    if (Accounts.concerns(request)) {
      accounts.ended();
    }
  }

  private SdkException failing(SdkRequest request, SdkException error) {
    if (Accounts.concerns(request)) {
      accounts.failed(request);
    }
    return error;
  }

  private static SdkException throttling(SdkRequest request) {
    if (request instanceof DynamoDbRequest) {
      return ProvisionedThroughputExceededException.builder().statusCode(400).build();
    }
    return (request instanceof StsRequest ? StsException.builder() : AwsServiceException.builder())
        .statusCode(429)
        .awsErrorDetails(AwsErrorDetails.builder().errorCode("Throttling").build())
        .build();
  }

  /** Nothing freezes within an attempt, whose deadline is not on the moved clock. */
  private void betweenCalls(SdkRequest request) {
    lambda.mayDie();
    Lambda.Run run = lambda.current();
    if (fate.calm || lambda.depth() > 1 || Accounts.concerns(request)) {
      return;
    }
    if (run.leaseUntil > fate.now()
        && run.leaseUntil < run.deadline
        && fate.strikes(Fault.FREEZE_PAST_LEASE)) {
      fate.pass(run.leaseUntil - fate.now() + fate.between(0, 2 * Fate.SECOND));
      takeOver.run();
    } else if (fate.strikes(Fault.FREEZE)) {
      fate.pass(fate.between(0, fate.oneOf(List.of(1, 10, 55)) * Fate.SECOND));
      others.run();
    } else {
      return;
    }
    lambda.mayDie();
  }

  /** The first of two tries, whose reply never came. Says whether it took effect. */
  private boolean writeAhead(SdkRequest request) {
    try {
      if (request instanceof PutItemRequest put) {
        rig.dynamo.putItem(put);
      } else if (request instanceof UpdateItemRequest update) {
        rig.dynamo.updateItem(update);
      } else if (request instanceof BatchExecuteStatementRequest batch) {
        rig.dynamo.batchExecuteStatement(batch);
      } else if (request instanceof DeleteItemRequest delete) {
        rig.dynamo.deleteItem(delete);
      } else {
        return false;
      }
      return true;
    } catch (ConditionalCheckFailedException e) {
      return false;
    }
  }

  private static boolean hasEffect(SdkRequest request) {
    return request instanceof SqsRequest
        || request instanceof PutEventsRequest
        || request instanceof BatchExecuteStatementRequest
        || request instanceof PutItemRequest
        || request instanceof UpdateItemRequest
        || request instanceof DeleteItemRequest
        || request instanceof TransactWriteItemsRequest;
  }
}
