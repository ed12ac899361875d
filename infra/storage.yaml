AWSTemplateFormatVersion: "2010-09-09"
Description: Postrider's tables, queues, encryption key and admin key.

# The local runner creates its storage from this file too, and passes each output to the handlers
# as a variable: EventsTable becomes POSTRIDER_EVENTS_TABLE.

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
      BillingMode: PAY_PER_REQUEST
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
        - IndexName: byState
          KeySchema:
            - { AttributeName: st, KeyType: HASH }
            - { AttributeName: stp, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
        - IndexName: due
          KeySchema:
            - { AttributeName: due, KeyType: HASH }
            - { AttributeName: duep, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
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
        - { AttributeName: subject, AttributeType: S }
        - { AttributeName: projectPos, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: byTime
          KeySchema:
            - { AttributeName: list, KeyType: HASH }
            - { AttributeName: pos, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
        - IndexName: bySubject
          KeySchema:
            - { AttributeName: subject, KeyType: HASH }
            - { AttributeName: projectPos, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
      TimeToLiveSpecification: { AttributeName: ttl, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  # First attempts. The visibility timeout is six times the sender's timeout, as Lambda advises.
  FreshQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 360
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  # Retries, and endpoints that time out.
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

  # Lambda's notes on stream batches that it discarded. The sweeper starts a repair for them.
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
      GenerateSecretString: { PasswordLength: 48, ExcludePunctuation: true }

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
    Value: !Ref AdminKey
