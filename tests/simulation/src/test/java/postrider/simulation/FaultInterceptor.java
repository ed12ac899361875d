package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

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
 * Observes the functions' AWS calls and injects faults. An error here stands for one that outlasted
 * the SDK's retries.
 */
final class FaultInterceptor implements ExecutionInterceptor {
  /** A busy machine must not add timeouts that no seed repeats. */
  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(5);

  private final Rig rig;
  private final SimulationContext sim;
  private final Lambda lambda;
  private final RowHistory rowHistory;
  private final FaultyResponses responses;
  private final SweeperQueues sweeperQueues;
  private final WriteChecks writeChecks;
  private final CustomerAccounts accounts;
  private final Runnable runOtherSteps;
  private final Runnable takeOver;
  private int throttled;

  FaultInterceptor(Rig rig, Simulation simulation) {
    this.rig = rig;
    this.sim = simulation.sim;
    this.lambda = simulation.lambda;
    this.rowHistory = simulation.rowHistory;
    this.responses = new FaultyResponses(sim, rowHistory, simulation.queues);
    this.sweeperQueues = simulation.sweeperQueues;
    this.writeChecks = simulation.writeChecks;
    this.accounts = simulation.accounts;
    this.runOtherSteps = simulation::runOtherSteps;
    this.takeOver = simulation::takeOver;
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    SdkRequest request = context.request();
    if (request instanceof SendMessageBatchRequest send) {
      sim.check(
          send.entries().get(0).messageBody().startsWith("{"),
          "the simulation sees a call before the rig does",
          send.queueUrl());
    }
    betweenCalls(request);
    sim.pass(sim.between(1, 9));
    if (sim.tries(Fault.THROTTLING)) {
      throttled = (int) sim.between(1, 5);
    }
    if (throttled > 0 && !sim.faultsOff) {
      throttled--;
      sim.hit(Fault.THROTTLING);
      throw failing(request, throttling(request));
    }
    if (sim.injects(Fault.ERROR_BEFORE_CALL)) {
      throw failing(request, SdkClientException.create("The request was lost"));
    }
    if (CustomerAccounts.isCustomerCall(request)) {
      accounts.onRequest(request);
    }
    if (request instanceof TransactWriteItemsRequest transaction
        && sim.injects(Fault.TRANSACTION_CONFLICT)) {
      throw TransactionCanceledException.builder()
          .cancellationReasons(
              Collections.nCopies(
                  transaction.transactItems().size(),
                  CancellationReason.builder().code("TransactionConflict").build()))
          .build();
    }
    if (sim.tries(Fault.CALL_REPEATED_BY_SDK) && applyFirstTry(request)) {
      rowHistory.succeeded(request);
      sim.hit(Fault.CALL_REPEATED_BY_SDK);
      betweenCalls(request);
    }
    var sent = (AwsRequest) sweeperQueues.prepare(responses.withFailingStatements(request));
    return sent.toBuilder()
        .overrideConfiguration(
            sent.overrideConfiguration()
                .map(AwsRequestOverrideConfiguration::toBuilder)
                .orElseGet(AwsRequestOverrideConfiguration::builder)
                .apiCallTimeout(CALL_TIMEOUT)
                .apiCallAttemptTimeout(CALL_TIMEOUT)
                .build())
        .build();
  }

  @Override
  public SdkResponse modifyResponse(
      Context.ModifyResponse context, ExecutionAttributes attributes) {
    SdkResponse response = context.response();
    if (CustomerAccounts.isCustomerCall(context.request())) {
      return accounts.answered(context.request(), response);
    }
    rowHistory.succeeded(context.request());
    sweeperQueues.succeeded(context.request(), response);
    if (response instanceof SendMessageBatchResponse whole) {
      SendMessageBatchResponse partial = responses.partial(whole);
      var entries = ((SendMessageBatchRequest) context.request()).entries();
      partial
          .successful()
          .forEach(
              sent -> writeChecks.queued(entries.get(Integer.parseInt(sent.id())).messageBody()));
      return partial;
    }
    if (response instanceof QueryResponse page) {
      return responses.lagging(
          (QueryRequest) context.request(), responses.unreadable(page, lambda.current()));
    }
    return response instanceof BatchGetItemResponse batch ? responses.partial(batch) : response;
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    SdkRequest request = context.request();
    betweenCalls(request);
    if (hasEffect(request) && sim.injects(Fault.ERROR_AFTER_CALL)) {
      throw failing(request, SdkClientException.create("The reply was lost"));
    }
    if (CustomerAccounts.isCustomerCall(request)) {
      accounts.onReplyReceived();
    }
  }

  private SdkException failing(SdkRequest request, SdkException error) {
    if (CustomerAccounts.isCustomerCall(request)) {
      accounts.onFailure(request);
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

  /** No function freezes within an attempt, because an attempt's deadline uses the real clock. */
  private void betweenCalls(SdkRequest request) {
    lambda.mayDie();
    Lambda.Run run = lambda.current();
    if (sim.faultsOff || lambda.depth() > 1 || CustomerAccounts.isCustomerCall(request)) {
      return;
    }
    if (run.leaseUntil > sim.now()
        && run.leaseUntil < run.deadline
        && sim.injects(Fault.FREEZE_PAST_LEASE)) {
      sim.pass(run.leaseUntil - sim.now() + sim.between(0, 2 * SECOND));
      takeOver.run();
    } else if (sim.injects(Fault.FREEZE)) {
      sim.pass(sim.between(0, sim.oneOf(List.of(1, 10, 55)) * SECOND));
      runOtherSteps.run();
    } else {
      return;
    }
    lambda.mayDie();
  }

  /** Makes the first of two tries, whose reply is lost. Returns whether it took effect. */
  private boolean applyFirstTry(SdkRequest request) {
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
