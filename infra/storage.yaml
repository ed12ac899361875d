AWSTemplateFormatVersion: "2010-09-09"
Description: Postrider's tables, queues, encryption key and admin key.

# The local runner creates its storage from this file too, and passes each output to the handlers
# as a variable: EventsTable becomes POSTRIDER_EVENTS_TABLE.

Parameters:
  # A string, because LocalStack does not take the number 0 to equal "0".
  ProvisionedCapacity:
    Type: String
    Default: "0"

Conditions:
  Provisioned: !Not [!Equals [!Ref ProvisionedCapacity, "0"]]

Resources:
  EventsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: list, AttributeType: S }
        - { AttributeName: pos, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
      GlobalSecondaryIndexes:
        - IndexName: byTime
          KeySchema:
            - { AttributeName: list, KeyType: HASH }
            - { AttributeName: pos, KeyType: RANGE }
          Projection: { ProjectionType: INCLUDE, NonKeyAttributes: [head, exp] }
      StreamSpecification: { StreamViewType: NEW_IMAGE }
      TimeToLiveSpecification: { AttributeName: ttl, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  DeliveriesTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: !If [Provisioned, PROVISIONED, PAY_PER_REQUEST]
      ProvisionedThroughput: !If
        - Provisioned
        - { ReadCapacityUnits: !Ref ProvisionedCapacity, WriteCapacityUnits: !Ref ProvisionedCapacity }
        - !Ref AWS::NoValue
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: ep, AttributeType: S }
        - { AttributeName: st, AttributeType: S }
        - { AttributeName: stp, AttributeType: S }
        - { AttributeName: due, AttributeType: S }
        - { AttributeName: duep, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: byEndpoint
          KeySchema:
            - { AttributeName: ep, KeyType: HASH }
            - { AttributeName: sk, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
          ProvisionedThroughput: !If
            - Provisioned
            - { ReadCapacityUnits: !Ref ProvisionedCapacity, WriteCapacityUnits: !Ref ProvisionedCapacity }
            - !Ref AWS::NoValue
        - IndexName: byState
          KeySchema:
            - { AttributeName: st, KeyType: HASH }
            - { AttributeName: stp, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
          ProvisionedThroughput: !If
            - Provisioned
            - { ReadCapacityUnits: !Ref ProvisionedCapacity, WriteCapacityUnits: !Ref ProvisionedCapacity }
            - !Ref AWS::NoValue
        - IndexName: due
          KeySchema:
            - { AttributeName: due, KeyType: HASH }
            - { AttributeName: duep, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
          ProvisionedThroughput: !If
            - Provisioned
            - { ReadCapacityUnits: !Ref ProvisionedCapacity, WriteCapacityUnits: !Ref ProvisionedCapacity }
            - !Ref AWS::NoValue
      TimeToLiveSpecification: { AttributeName: ttl, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  ControlTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: list, AttributeType: S }
        - { AttributeName: pos, AttributeType: S }
        - { AttributeName: tag, AttributeType: S }
        - { AttributeName: tagPos, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: byTime
          KeySchema:
            - { AttributeName: list, KeyType: HASH }
            - { AttributeName: pos, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
        - IndexName: byTag
          KeySchema:
            - { AttributeName: tag, KeyType: HASH }
            - { AttributeName: tagPos, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
      TimeToLiveSpecification: { AttributeName: ttl, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  # Producers put {projectId, id, body} here, inside their own transactions.
  OutboxTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: projectId, AttributeType: S }
        - { AttributeName: id, AttributeType: S }
      KeySchema:
        - { AttributeName: projectId, KeyType: HASH }
        - { AttributeName: id, KeyType: RANGE }
      StreamSpecification: { StreamViewType: KEYS_ONLY }
      TimeToLiveSpecification: { AttributeName: rejectedUntil, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  # Here a message is the only copy of an event, so a fault of ours is retried for four days.
  IngestQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      MessageRetentionPeriod: 1209600
      RedrivePolicy: { deadLetterTargetArn: !GetAtt RejectedQueue.Arn, maxReceiveCount: 1000 }

  RejectedQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # First attempts. The visibility timeout is six times the sender's timeout, as Lambda advises.
  FreshQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  # Retries, backlogs, wide events and slow endpoints.
  SlowQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  # One message for the next step of each running job.
  JobsQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  # Lambda's records of stream batches that it discarded. The sweeper starts a repair for them.
  DiscardedQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # The sweeper logs and deletes these: what they are about is still in the tables.
  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  Key:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Wraps the key under which Postrider encrypts signing secrets.
      EnableKeyRotation: true

  AdminKey:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Postrider's admin key.
      GenerateSecretString:
        PasswordLength: 48
        # All punctuation, so that the key is one word in a shell. MiniStack has no ExcludePunctuation.
        ExcludeCharacters: '!"#$%&''()*+,-./:;<=>?@[\]^_`{|}~'

Outputs:
  EventsTable:
    Value: !Ref EventsTable
  EventsTableArn:
    Value: !GetAtt EventsTable.Arn
  EventsStream:
    Value: !GetAtt EventsTable.StreamArn
  DeliveriesTable:
    Value: !Ref DeliveriesTable
  DeliveriesTableArn:
    Value: !GetAtt DeliveriesTable.Arn
  ControlTable:
    Value: !Ref ControlTable
  ControlTableArn:
    Value: !GetAtt ControlTable.Arn
  OutboxTable:
    Value: !Ref OutboxTable
  OutboxTableArn:
    Value: !GetAtt OutboxTable.Arn
  OutboxStream:
    Value: !GetAtt OutboxTable.StreamArn
  IngestQueue:
    Value: !Ref IngestQueue
  IngestQueueArn:
    Value: !GetAtt IngestQueue.Arn
  IngestQueueName:
    Value: !GetAtt IngestQueue.QueueName
  RejectedQueue:
    Value: !Ref RejectedQueue
  RejectedQueueArn:
    Value: !GetAtt RejectedQueue.Arn
  FreshQueue:
    Value: !Ref FreshQueue
  FreshQueueArn:
    Value: !GetAtt FreshQueue.Arn
  FreshQueueName:
    Value: !GetAtt FreshQueue.QueueName
  SlowQueue:
    Value: !Ref SlowQueue
  SlowQueueArn:
    Value: !GetAtt SlowQueue.Arn
  SlowQueueName:
    Value: !GetAtt SlowQueue.QueueName
  DeadLetterQueue:
    Value: !Ref DeadLetterQueue
  DeadLetterQueueArn:
    Value: !GetAtt DeadLetterQueue.Arn
  JobsQueue:
    Value: !Ref JobsQueue
  JobsQueueArn:
    Value: !GetAtt JobsQueue.Arn
  JobsQueueName:
    Value: !GetAtt JobsQueue.QueueName
  DiscardedQueue:
    Value: !Ref DiscardedQueue
  DiscardedQueueArn:
    Value: !GetAtt DiscardedQueue.Arn
  KmsKey:
    Value: !GetAtt Key.Arn
  AdminKeySecret:
    Value: !GetAtt AdminKey.Id
