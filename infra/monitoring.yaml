AWSTemplateFormatVersion: "2010-09-09"
Description: Postrider's dashboard and alarms.

# Each alarm is about a fault of the service. A customer's broken receiver raises none by default.

Parameters:
  Stack: { Type: String }
  AlarmTopicArn: { Type: String, Default: "" }
  FailedDeliveriesAlarm: { Type: Number }
  ApiId: { Type: String }
  ApiFunction: { Type: String }
  FanOutFunction: { Type: String }
  SenderFunction: { Type: String }
  SweeperFunction: { Type: String }
  JobFunction: { Type: String }
  FreshQueue: { Type: String }
  SlowQueue: { Type: String }
  JobsQueue: { Type: String }
  IngestQueue: { Type: String }

Conditions:
  HasTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  WatchesFailedDeliveries: !Not [!Equals [!Ref FailedDeliveriesAlarm, "0"]]

Resources:
  FreshQueueAge:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-queue-age
      AlarmDescription: >-
        First attempts have been waiting for more than five minutes.
        Runbook: docs/operate.md#queue-age
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !Ref FreshQueue }]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 300
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  # Age alone is not enough here, because a receiver that hangs can make this queue's messages old.
  SlowQueueStalled:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-retries-stalled
      AlarmDescription: >-
        Retries are waiting, and none is being processed.
        Runbook: docs/operate.md#retries-stalled
      Metrics:
        - Id: stalled
          Expression: IF(age > 1800 AND FILL(deleted, 0) == 0, 1, 0)
        - Id: age
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{ Name: QueueName, Value: !Ref SlowQueue }]
            Stat: Maximum
            Period: 300
        - Id: deleted
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/SQS
              MetricName: NumberOfMessagesDeleted
              Dimensions: [{ Name: QueueName, Value: !Ref SlowQueue }]
            Stat: Sum
            Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FanOutLag:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-fan-out-lag
      AlarmDescription: >-
        Events have been waiting for their deliveries for more than five minutes.
        Runbook: docs/operate.md#fan-out-lag
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{ Name: FunctionName, Value: !Ref FanOutFunction }]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 5
      DatapointsToAlarm: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 300000
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  DeadLetters:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-dead-letters
      AlarmDescription: >-
        A message or a stream batch kept failing and went to a dead-letter queue.
        Runbook: docs/operate.md#dead-letters
      Namespace: Postrider
      MetricName: DeadLetters
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  # The metric comes every five minutes or so, which one period alone could miss.
  ProjectsSetAside:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-projects-set-aside
      AlarmDescription: >-
        A row of a project cannot be decoded, so the project is quarantined and its events wait.
        Runbook: docs/operate.md#projects-set-aside
      Namespace: Postrider
      MetricName: ProjectsSetAside
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ApiErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-api-errors
      AlarmDescription: >-
        The API answered with a 5xx in three of the last five minutes.
        Runbook: docs/operate.md#api-errors
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: !Ref ApiId }]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 5
      DatapointsToAlarm: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  # It counts data points and not sweeps. The sweeper reports a 0 when a version of it starts, so a
  # new stack has ten minutes for its first sweep.
  SweeperSilent:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-sweeper-silent
      AlarmDescription: >-
        No sweep has finished for ten minutes.
        Runbook: docs/operate.md#sweeper-silent
      Namespace: Postrider
      MetricName: Sweeps
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: SampleCount
      Period: 60
      EvaluationPeriods: 10
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  Rejected:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-rejected-events
      AlarmDescription: >-
        An outbox item or a message of the ingest queue was invalid, and was rejected.
        Runbook: docs/operate.md#rejected-events
      Namespace: Postrider
      MetricName: Rejected
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  IngestFaults:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-ingest-faults
      AlarmDescription: >-
        Outbox items or messages of the ingest queue keep failing to be published.
        Runbook: docs/operate.md#ingest-faults
      Namespace: Postrider
      MetricName: IngestFaults
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  IngestQueueAge:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-ingest-queue-age
      AlarmDescription: >-
        Messages have been waiting in the ingest queue for more than 15 minutes.
        Runbook: docs/operate.md#ingest-queue-age
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !Ref IngestQueue }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 900
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  JobsStalled:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Stack}-jobs-stalled
      AlarmDescription: >-
        A job's next step has been waiting for more than half an hour.
        Runbook: docs/operate.md#jobs-stalled
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !Ref JobsQueue }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1800
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FailedDeliveries:
    Type: AWS::CloudWatch::Alarm
    Condition: WatchesFailedDeliveries
    Properties:
      AlarmName: !Sub ${Stack}-failed-deliveries
      AlarmDescription: >-
        Deliveries are failing for good.
        Runbook: docs/operate.md#failed-deliveries
      Namespace: Postrider
      MetricName: FailedDeliveries
      Dimensions: [{ Name: Stack, Value: !Ref Stack }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: !Ref FailedDeliveriesAlarm
      TreatMissingData: notBreaching
      AlarmActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      OKActions: !If [HasTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      # Dashboards are not regional, so stacks of one name in two regions need two names.
      DashboardName: !Sub ${Stack}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Attempts", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["Postrider", "Delivered", "Stack", "${Stack}"],
              ["Postrider", "FailedAttempts", "Stack", "${Stack}"],
              ["Postrider", "FailedDeliveries", "Stack", "${Stack}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Our own faults, and sweeps", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["Postrider", "Faults", "Stack", "${Stack}"],
              ["Postrider", "DeadLetters", "Stack", "${Stack}"],
              ["Postrider", "ProjectsSetAside", "Stack", "${Stack}"],
              ["Postrider", "IngestFaults", "Stack", "${Stack}"],
              ["Postrider", "Rejected", "Stack", "${Stack}"],
              ["Postrider", "Sweeps", "Stack", "${Stack}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Fan-out lag (ms)", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/Lambda", "IteratorAge", "FunctionName", "${FanOutFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "API calls", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${ApiId}"],
              ["AWS/ApiGateway", "4xx", "ApiId", "${ApiId}"],
              ["AWS/ApiGateway", "5xx", "ApiId", "${ApiId}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "API latency, p99 (ms)", "region": "${AWS::Region}", "stat": "p99", "period": 60, "metrics": [
              ["AWS/ApiGateway", "Latency", "ApiId", "${ApiId}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Oldest message (s)", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${FreshQueue}", {"label": "fresh"}],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${SlowQueue}", {"label": "slow"}],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${JobsQueue}", {"label": "jobs"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Messages waiting", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${FreshQueue}", {"label": "fresh"}],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${SlowQueue}", {"label": "slow"}],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${JobsQueue}", {"label": "jobs"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function errors", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Lambda", "Errors", "FunctionName", "${ApiFunction}", {"label": "Api"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${FanOutFunction}", {"label": "FanOut"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${SenderFunction}", {"label": "Sender"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${SweeperFunction}", {"label": "Sweeper"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${JobFunction}", {"label": "Job"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function throttles", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Lambda", "Throttles", "FunctionName", "${ApiFunction}", {"label": "Api"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${FanOutFunction}", {"label": "FanOut"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${SenderFunction}", {"label": "Sender"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${SweeperFunction}", {"label": "Sweeper"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${JobFunction}", {"label": "Job"}]]}}
        ]}

Outputs:
  DashboardUrl:
    Value: !Sub https://console.aws.amazon.com/cloudwatch/home?region=${AWS::Region}#dashboards:name=${Dashboard}
