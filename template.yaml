AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Postrider, an outbound webhook service.

Globals:
  Function:
    Runtime: java21
    Architectures: [arm64]
    MemorySize: 512
    Timeout: 60
    Environment:
      Variables:
        POSTRIDER_EVENTS_TABLE: !GetAtt Storage.Outputs.EventsTable
        POSTRIDER_DELIVERIES_TABLE: !GetAtt Storage.Outputs.DeliveriesTable
        POSTRIDER_CONTROL_TABLE: !GetAtt Storage.Outputs.ControlTable
        POSTRIDER_FRESH_QUEUE: !GetAtt Storage.Outputs.FreshQueue
        POSTRIDER_SLOW_QUEUE: !GetAtt Storage.Outputs.SlowQueue

Resources:
  Storage:
    Type: AWS::Serverless::Application
    Properties:
      Location: infra/storage.yaml

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  ApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ApiFunction.Arn
      PayloadFormatVersion: "2.0"

  ApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${ApiIntegration}

  ApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ApiFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api/target/function.zip
      Handler: postrider.api.ApiHandler
      Environment:
        Variables:
          POSTRIDER_KMS_KEY: !GetAtt Storage.Outputs.KmsKey
          POSTRIDER_ADMIN_KEY_SECRET: !GetAtt Storage.Outputs.AdminKeySecret
      Policies:
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.EventsTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.DeliveriesTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.ControlTable }
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt Storage.Outputs.SlowQueueArn
            - Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext]
              Resource: !GetAtt Storage.Outputs.KmsKey
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !GetAtt Storage.Outputs.AdminKeySecret

  FanOutFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/fanout/target/function.zip
      Handler: postrider.fanout.FanOutHandler
      Policies:
        - DynamoDBReadPolicy: { TableName: !GetAtt Storage.Outputs.ControlTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.EventsTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.DeliveriesTable }
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt Storage.Outputs.FreshQueueArn
      Events:
        NewEvents:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Storage.Outputs.EventsStream
            StartingPosition: TRIM_HORIZON
            BatchSize: 25
            FunctionResponseTypes: [ReportBatchItemFailures]

  SenderFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sender/target/function.zip
      Handler: postrider.sender.SenderHandler
      RecursiveLoop: Allow
      Policies:
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.EventsTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.DeliveriesTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.ControlTable }
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt Storage.Outputs.SlowQueueArn
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt Storage.Outputs.KmsKey
      Events:
        Fresh:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.FreshQueueArn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
        Slow:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.SlowQueueArn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]

  SweeperFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sweeper/target/function.zip
      Handler: postrider.sweeper.SweeperHandler
      Policies:
        - DynamoDBReadPolicy: { TableName: !GetAtt Storage.Outputs.ControlTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.EventsTable }
        - DynamoDBCrudPolicy: { TableName: !GetAtt Storage.Outputs.DeliveriesTable }
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt Storage.Outputs.SlowQueueArn
      Events:
        EveryMinute:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)

Outputs:
  ApiUrl:
    Value: !GetAtt Api.ApiEndpoint
  AdminKeySecretArn:
    Value: !GetAtt Storage.Outputs.AdminKeySecret
