AWSTemplateFormatVersion: "2010-09-09"
# SAM's is the only transform. Under AWS::LanguageExtensions, CloudFormation is reported to refuse
# RetainExceptOnCreate and a DependsOn on an alias, and no tool outside AWS shows that.
Transform: AWS::Serverless-2016-10-31
Description: Postrider, an outbound webhook service.

Metadata:
  AWS::CloudFormation::Interface:
    ParameterGroups:
      - Label: { default: Before real traffic }
        Parameters: [AlarmTopicArn, HeaderPrefix]
      - Label: { default: Delivering }
        Parameters: [RetrySchedule, DeliveryTimeout, Retention, EndpointDefaults, Catalog, AwsDestinations]
      - Label: { default: Failing endpoints }
        Parameters: [FailingAfter, SuspendAfterFailures, SuspendAfter, ProbeInterval, AlertEmailFrom, OperatorEventBus, FailedDeliveriesAlarm]
      - Label: { default: Access }
        Parameters: [DomainName, CertificateArn, OidcIssuer, OidcAudience, LogRetentionDays]
      - Label: { default: The sender's network }
        Parameters: [SenderSubnetIds, SenderSecurityGroupIds, AllowedNetworks, TrustedCa]
      - Label: { default: Capacity }
        Parameters:
          [Shards, SenderConcurrency, SlowSenderConcurrency, FanOutParallelism, JobConcurrency, IngestConcurrency, ProvisionedCapacity, ApiRateLimit, ApiBurstLimit]
  cfn-lint:
    config:
      # These judge the empty defaults of parameters that a condition uses only when they are set.
      ignore_checks: [W1030, W1033]

Parameters:
  HeaderPrefix:
    Description: Starts the names of our own request headers, as in BusinessMode-Signature. Set it to the name of your product.
    Type: String
    Default: BusinessMode
    MaxLength: 64
    AllowedPattern: "[A-Za-z0-9]+(-[A-Za-z0-9]+)*"
    ConstraintDescription: must be up to 64 letters and digits, with '-' only between them
  RetrySchedule:
    Description: The waits between attempts, each at most 365d.
    Type: String
    Default: 10s,1m,5m,30m,2h,8h,24h
    MaxLength: 128
    AllowedPattern: "(?i)( *[1-9][0-9]{0,8} *(ms|s|m|h|d) *(,(?!$)|$))+"
    ConstraintDescription: must be durations separated by commas, such as 10s,5m,2h
  DeliveryTimeout:
    Description: The deadline of one attempt.
    Type: String
    Default: 10s
    MaxLength: 8
    AllowedPattern: "(?i)([1-9]|[12][0-9]|30) ?s|([1-9][0-9]{0,3}|[12][0-9]{4}|30000) ?ms"
    ConstraintDescription: must be a duration of at most 30s, such as 10s or 2500ms
  Retention:
    Description: How long events and finished deliveries are served, at most 3650d.
    Type: String
    Default: 30d
    MaxLength: 12
    AllowedPattern: "(?i)[1-9][0-9]{0,8} ?(ms|s|m|h|d)"
    ConstraintDescription: must be a duration, such as 30d
  AllowedNetworks:
    Description: CIDRs, separated by commas, that count as public. Never loopback or link-local.
    Type: String
    Default: ""
    MaxLength: 400
    AllowedPattern: "(?i)( *(?!127[.]|169[.]254[.]|0[.]|fe80:|::)[0-9a-f]+[.:][0-9a-f.:]+(/[0-9]{1,3})? *(,(?!$)|$))*"
    ConstraintDescription: must be CIDRs separated by commas, such as 10.1.0.0/16, and not loopback or link-local
  TrustedCa:
    Description: The PEM text of extra root certificates. Line breaks may be left out.
    Type: String
    Default: ""
    MaxLength: 4096
    AllowedPattern: "(?s)(.*-----BEGIN CERTIFICATE-----.+-----END CERTIFICATE-----.*)?"
    ConstraintDescription: must be a PEM file's text, not its name, in at most 4096 characters
  OidcIssuer:
    Description: Accept this issuer's tokens as developer tokens. Needs OidcAudience.
    Type: String
    Default: ""
    MaxLength: 200
    AllowedPattern: '(https://[^\x00-\x20#@]+)?'
    ConstraintDescription: must be the issuer's https:// URL, as in its tokens' iss claim
  OidcAudience:
    Description: The aud claim that the issuer's tokens must have.
    Type: String
    Default: ""
    MaxLength: 128
    AllowedPattern: '[^\x00-\x1f]*'
    ConstraintDescription: must be up to 128 characters, none of them a control character
  Shards:
    Description: A shard carries 200 deliveries a second for one project. Reads cover every shard ever used.
    Type: String
    Default: "4"
    MaxLength: 3
    AllowedPattern: "[1-9][0-9]?|1[0-9]{2}|2[0-4][0-9]|25[0-6]"
    ConstraintDescription: must be a whole number from 1 to 256
  EndpointDefaults:
    Description: A JSON object of the options that new endpoints start with.
    Type: String
    Default: ""
    MaxLength: 4096
    AllowedPattern: '(?s)(\s*[{].*[}]\s*)?'
    ConstraintDescription: must be a JSON object of at most 4096 characters, such as {"signatureScheme":"svix"}
  SuspendAfterFailures:
    Description: How many attempts must fail in a row before a circuit breaker suspends its endpoint.
    Type: String
    Default: "50"
    MaxLength: 6
    AllowedPattern: "[1-9][0-9]{0,4}|100000"
    ConstraintDescription: must be a whole number from 1 to 100000
  SuspendAfter:
    Description: How long those failures must span, at most 365d.
    Type: String
    Default: 24h
    MaxLength: 12
    AllowedPattern: "(?i)[1-9][0-9]{0,8} ?(ms|s|m|h|d)"
    ConstraintDescription: must be a duration, such as 24h
  ProbeInterval:
    Description: How often a suspended endpoint is tried, at most 365d.
    Type: String
    Default: 1h
    MaxLength: 12
    AllowedPattern: "(?i)[1-9][0-9]{0,8} ?(ms|s|m|h|d)"
    ConstraintDescription: must be a duration, such as 1h
  FailingAfter:
    Description: How long three or more failed attempts in a row must span before an endpoint's health is failing, at most 365d.
    Type: String
    Default: 5m
    MaxLength: 12
    AllowedPattern: "(?i)[1-9][0-9]{0,8} ?(ms|s|m|h|d)"
    ConstraintDescription: must be a duration, such as 5m
  AlertEmailFrom:
    Description: An address that SES in this region may send from. Each project's alertEmail is then told of failing endpoints.
    Type: String
    Default: ""
    MaxLength: 254
    AllowedPattern: "([A-Za-z0-9_+-]+([.][A-Za-z0-9_+-]+)*@[A-Za-z0-9-]+([.][A-Za-z0-9-]+)+)?"
    ConstraintDescription: must be one address with no name, such as webhooks@example.com
  Catalog:
    Description: With strict, an event is refused if its type is not in the catalog, or its data breaks that type's schema.
    Type: String
    Default: open
    MaxLength: 6
    AllowedPattern: "(?i)open|strict"
    ConstraintDescription: must be open or strict
  AwsDestinations:
    Description: With true, endpoints can be SQS queues and EventBridge buses in your customers' accounts, through roles that they provide.
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
  OperatorEventBus:
    Description: The name of an EventBridge bus in this account and region, for the alerts of all projects.
    Type: String
    Default: ""
    MaxLength: 256
    AllowedPattern: "[A-Za-z0-9._-]*"
    ConstraintDescription: must be a bus's name, such as default, and not its ARN

  # The defaults suit an account whose Lambda concurrency is 1,000. For a new account's 10, see the
  # profile new-account in samconfig.toml.
  SenderConcurrency:
    Description: Maximum senders that make first attempts at once. Each makes up to 10.
    Type: Number
    Default: 300
    MinValue: 2
    MaxValue: 1000
  SlowSenderConcurrency:
    Description: Maximum senders that work on retries, backlogs, wide events and slow endpoints.
    Type: Number
    Default: 300
    MinValue: 2
    MaxValue: 1000
  FanOutParallelism:
    Description: How many batches of each stream shard are fanned out at once.
    Type: Number
    Default: 1
    MinValue: 1
    MaxValue: 10
  JobConcurrency:
    Description: Maximum job steps that run at once. Each job, and each endpoint's backlog, takes a step a second at most.
    Type: Number
    Default: 50
    MinValue: 2
    MaxValue: 1000
  IngestConcurrency:
    Description: Maximum functions that work on the ingest queue at once. Each publishes up to 10 events.
    Type: Number
    Default: 20
    MinValue: 2
    MaxValue: 1000
  ProvisionedCapacity:
    Description: 0 bills the deliveries table on demand. Otherwise it and its indexes scale up from this many read and write units each.
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 10000
  ApiRateLimit:
    Description: Calls a second, from all callers together, above which API Gateway answers 429.
    Type: Number
    Default: 1000
    MinValue: 1
  ApiBurstLimit:
    Description: Calls that API Gateway lets through in one burst.
    Type: Number
    Default: 1000
    MinValue: 1
  SenderSubnetIds:
    Description: Private subnets behind a NAT gateway, separated by commas, for fixed source addresses.
    Type: String
    Default: ""
    AllowedPattern: "(subnet-[0-9a-f]+(,subnet-[0-9a-f]+){0,15})?"
    ConstraintDescription: must be up to 16 subnet ids, separated by commas without spaces
  SenderSecurityGroupIds:
    Description: The sender's security groups in those subnets, separated by commas.
    Type: String
    Default: ""
    AllowedPattern: "(sg-[0-9a-f]+(,sg-[0-9a-f]+){0,4})?"
    ConstraintDescription: must be up to 5 security group ids, separated by commas without spaces
  DomainName:
    Description: Your own name for the API. Needs CertificateArn.
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9-]+([.][a-z0-9-]+)+)?"
    ConstraintDescription: must be a host name in lower case, such as webhooks.example.com
  CertificateArn:
    Description: An ACM certificate for DomainName, in this region.
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:acm:[a-z0-9-]+:[0-9]{12}:certificate/.+)?"
    ConstraintDescription: must be the ARN of an ACM certificate
  AlarmTopicArn:
    Description: The SNS topic that alarms notify. Without one they only show in CloudWatch.
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:sns:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)?"
    ConstraintDescription: must be the ARN of a standard SNS topic
  FailedDeliveriesAlarm:
    Description: Raise an alarm when this many deliveries fail for good in five minutes. 0 means never.
    Type: Number
    Default: 0
    MinValue: 0
  LogRetentionDays:
    Description: How long logs are kept, the audit log among them.
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]

Rules:
  Oidc:
    Assertions:
      - AssertDescription: Give both OidcIssuer and OidcAudience, or neither.
        Assert: !Or
          - !And [!Equals [!Ref OidcIssuer, ""], !Equals [!Ref OidcAudience, ""]]
          - !And [!Not [!Equals [!Ref OidcIssuer, ""]], !Not [!Equals [!Ref OidcAudience, ""]]]
  Vpc:
    Assertions:
      - AssertDescription: Give both SenderSubnetIds and SenderSecurityGroupIds, or neither.
        Assert: !Or
          - !And [!Equals [!Ref SenderSubnetIds, ""], !Equals [!Ref SenderSecurityGroupIds, ""]]
          - !And [!Not [!Equals [!Ref SenderSubnetIds, ""]], !Not [!Equals [!Ref SenderSecurityGroupIds, ""]]]
  Domain:
    Assertions:
      - AssertDescription: Give both DomainName and CertificateArn, or neither.
        Assert: !Or
          - !And [!Equals [!Ref DomainName, ""], !Equals [!Ref CertificateArn, ""]]
          - !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]

Conditions:
  SenderInVpc: !Not [!Equals [!Ref SenderSubnetIds, ""]]
  HasAwsDestinations: !Equals [!Ref AwsDestinations, "true"]
  HasOperatorBus: !Not [!Equals [!Ref OperatorEventBus, ""]]
  HasMail: !Not [!Equals [!Ref AlertEmailFrom, ""]]
  HasAlerts: !Or [!Condition HasOperatorBus, !Condition HasMail]
  Provisioned: !Not [!Equals [!Ref ProvisionedCapacity, "0"]]
  HasTrustedCa: !Not [!Equals [!Ref TrustedCa, ""]]
  HasEndpointDefaults: !Not [!Equals [!Ref EndpointDefaults, ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]

Globals:
  Function:
    Runtime: java21
    Architectures: [arm64]
    MemorySize: 512
    Timeout: 60
    AutoPublishAlias: live
    # Lambda drops the snapshot of a version that is idle for 14 days, and then refuses calls for a
    # while. So a function that has no schedule of its own has KeepSnapshot.
    SnapStart: { ApplyOn: PublishedVersions }
    # Lambda publishes a version only of a function that has changed. See SettingsVersion.
    Description: !Sub Settings version ${SettingsVersion}
    Environment:
      Variables:
        POSTRIDER_STACK: !Ref AWS::StackName
        POSTRIDER_ACCOUNT: !Ref AWS::AccountId
        POSTRIDER_RETRY_SCHEDULE: !Ref RetrySchedule
        POSTRIDER_DELIVERY_TIMEOUT: !Ref DeliveryTimeout
        POSTRIDER_RETENTION: !Ref Retention
        POSTRIDER_SHARDS: !Ref Shards
        POSTRIDER_EVENTS_TABLE: !GetAtt Storage.Outputs.EventsTable
        POSTRIDER_DELIVERIES_TABLE: !GetAtt Storage.Outputs.DeliveriesTable
        POSTRIDER_CONTROL_TABLE: !GetAtt Storage.Outputs.ControlTable
        POSTRIDER_FRESH_QUEUE: !GetAtt Storage.Outputs.FreshQueue
        POSTRIDER_SLOW_QUEUE: !GetAtt Storage.Outputs.SlowQueue
        POSTRIDER_JOBS_QUEUE: !GetAtt Storage.Outputs.JobsQueue

# Each role is written out, because those that SAM makes allow every log group, queue and stream.
Resources:
  Storage:
    Type: AWS::Serverless::Application
    Properties:
      Location: infra/storage.yaml
      Parameters:
        ProvisionedCapacity: !Ref ProvisionedCapacity

  DeliveriesScaling:
    Type: AWS::Serverless::Application
    Condition: Provisioned
    Properties:
      Location: infra/scaling.yaml
      Parameters:
        Table: !GetAtt Storage.Outputs.DeliveriesTable
        Least: !Ref ProvisionedCapacity

  ByEndpointScaling:
    Type: AWS::Serverless::Application
    Condition: Provisioned
    Properties:
      Location: infra/scaling.yaml
      Parameters:
        Table: !GetAtt Storage.Outputs.DeliveriesTable
        Index: byEndpoint
        Least: !Ref ProvisionedCapacity

  ByStateScaling:
    Type: AWS::Serverless::Application
    Condition: Provisioned
    Properties:
      Location: infra/scaling.yaml
      Parameters:
        Table: !GetAtt Storage.Outputs.DeliveriesTable
        Index: byState
        Least: !Ref ProvisionedCapacity

  DueScaling:
    Type: AWS::Serverless::Application
    Condition: Provisioned
    Properties:
      Location: infra/scaling.yaml
      Parameters:
        Table: !GetAtt Storage.Outputs.DeliveriesTable
        Index: due
        Least: !Ref ProvisionedCapacity

  Monitoring:
    Type: AWS::Serverless::Application
    # The sweeper's start-up gives the alarm sweeper-silent its first data point.
    DependsOn: SweeperFunctionAliaslive
    Properties:
      Location: infra/monitoring.yaml
      Parameters:
        Stack: !Ref AWS::StackName
        AlarmTopicArn: !Ref AlarmTopicArn
        FailedDeliveriesAlarm: !Ref FailedDeliveriesAlarm
        ApiId: !Ref Api
        ApiFunction: !Ref ApiFunction
        FanOutFunction: !Ref FanOutFunction
        SenderFunction: !Ref SenderFunction
        SweeperFunction: !Ref SweeperFunction
        JobFunction: !Ref JobFunction
        FreshQueue: !GetAtt Storage.Outputs.FreshQueueName
        SlowQueue: !GetAtt Storage.Outputs.SlowQueueName
        JobsQueue: !GetAtt Storage.Outputs.JobsQueueName
        IngestQueue: !GetAtt Storage.Outputs.IngestQueueName

  # ---- Settings

  # A function's version keeps the settings that it was published with, and SAM publishes none when
  # only a parameter's value has changed. So every parameter that a function depends on is listed
  # here. A change gives this resource a new number. That changes each VersionDescription, for which
  # CloudFormation publishes a new version and moves the alias. Nothing reads this text.
  SettingsVersion:
    Type: AWS::AppConfig::HostedConfigurationVersion
    Properties:
      ApplicationId: !Ref SettingsApplication
      ConfigurationProfileId: !Ref SettingsProfile
      ContentType: text/plain
      Content: !Sub |
        HeaderPrefix=${HeaderPrefix}
        RetrySchedule=${RetrySchedule}
        DeliveryTimeout=${DeliveryTimeout}
        Retention=${Retention}
        AllowedNetworks=${AllowedNetworks}
        TrustedCa=${TrustedCa}
        OidcIssuer=${OidcIssuer}
        OidcAudience=${OidcAudience}
        Shards=${Shards}
        EndpointDefaults=${EndpointDefaults}
        SuspendAfterFailures=${SuspendAfterFailures}
        SuspendAfter=${SuspendAfter}
        ProbeInterval=${ProbeInterval}
        FailingAfter=${FailingAfter}
        AlertEmailFrom=${AlertEmailFrom}
        Catalog=${Catalog}
        AwsDestinations=${AwsDestinations}
        OperatorEventBus=${OperatorEventBus}
        SenderConcurrency=${SenderConcurrency}
        SlowSenderConcurrency=${SlowSenderConcurrency}
        SenderSubnetIds=${SenderSubnetIds}
        SenderSecurityGroupIds=${SenderSecurityGroupIds}

  SettingsApplication:
    Type: AWS::AppConfig::Application
    Properties:
      # The end of the stack's id, since its name can be too long.
      Name: !Join ["-", [postrider, !Select [2, !Split ["/", !Ref AWS::StackId]]]]
      Description: !Sub Numbers the settings of the stack ${AWS::StackName}.

  SettingsProfile:
    Type: AWS::AppConfig::ConfigurationProfile
    Properties:
      ApplicationId: !Ref SettingsApplication
      Name: settings
      LocationUri: hosted

  # These two would not fit into the 4 KB that Lambda allows for a function's variables.
  TrustedCaSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasTrustedCa
    Properties:
      Description: Postrider's parameter TrustedCa. Change it through the stack.
      SecretString: !Ref TrustedCa

  EndpointDefaultsSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasEndpointDefaults
    Properties:
      Description: Postrider's parameter EndpointDefaults. Change it through the stack.
      SecretString: !Ref EndpointDefaults

  # ---- The API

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
      IntegrationUri: !Ref ApiFunctionAliaslive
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
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRateLimit
        ThrottlingBurstLimit: !Ref ApiBurstLimit

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ApiFunctionAliaslive
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ApiDomain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - { CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2 }

  ApiMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties:
      ApiId: !Ref Api
      DomainName: !Ref ApiDomain
      Stage: !Ref ApiStage

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api/target/function.zip
      Handler: postrider.api.ApiHandler
      Role: !GetAtt ApiRole.Arn
      LoggingConfig: { LogGroup: !Ref ApiLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      # API Gateway's own timeout.
      Timeout: 30
      Events:
        KeepSnapshot:
          Type: Schedule
          Properties:
            Schedule: rate(1 day)
            Input: '{"requestContext":{"http":{"method":"GET","path":"/health"}}}'
      Environment:
        Variables:
          POSTRIDER_HEADER_PREFIX: !Ref HeaderPrefix
          POSTRIDER_CATALOG: !Ref Catalog
          POSTRIDER_ENDPOINT_DEFAULTS_SECRET: !If [HasEndpointDefaults, !GetAtt EndpointDefaultsSecret.Id, ""]
          POSTRIDER_OUTBOX_TABLE: !GetAtt Storage.Outputs.OutboxTable
          POSTRIDER_KMS_KEY: !GetAtt Storage.Outputs.KmsKey
          POSTRIDER_ADMIN_KEY_SECRET: !GetAtt Storage.Outputs.AdminKeySecret
          POSTRIDER_OIDC_ISSUER: !Ref OidcIssuer
          POSTRIDER_OIDC_AUDIENCE: !Ref OidcAudience
          POSTRIDER_TRUSTED_CA_SECRET: !If [HasTrustedCa, !GetAtt TrustedCaSecret.Id, ""]
          POSTRIDER_AWS_DESTINATIONS: !Ref AwsDestinations

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/api
      RetentionInDays: !Ref LogRetentionDays

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt ApiLogs.Arn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !GetAtt Storage.Outputs.EventsTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              # An erasure marks the outbox's items.
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:UpdateItem]
                Resource: !GetAtt Storage.Outputs.OutboxTableArn
              - Effect: Allow
                Action: dynamodb:Query
                Resource:
                  - !Sub ${Storage.Outputs.EventsTableArn}/index/byTime
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/byEndpoint
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/due
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/byState
                  - !Sub ${Storage.Outputs.ControlTableArn}/index/byTime
                  - !Sub ${Storage.Outputs.ControlTableArn}/index/byTag
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Storage.Outputs.SlowQueueArn
                  - !GetAtt Storage.Outputs.JobsQueueArn
              - Effect: Allow
                Action: [kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext]
                Resource: !GetAtt Storage.Outputs.KmsKey
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !GetAtt Storage.Outputs.AdminKeySecret
              - !If
                - HasTrustedCa
                - { Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt TrustedCaSecret.Id }
                - !Ref AWS::NoValue
              - !If
                - HasEndpointDefaults
                - { Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt EndpointDefaultsSecret.Id }
                - !Ref AWS::NoValue
              # Checks that a customer's role needs its external id.
              - !If
                - HasAwsDestinations
                - Effect: Allow
                  Action: sts:AssumeRole
                  NotResource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
                - !Ref AWS::NoValue

  # ---- Fan-out

  FanOutFunction:
    Type: AWS::Serverless::Function
    # In an update, the readers of its messages and manifests go live first.
    DependsOn: [SenderFunctionAliaslive, SweeperFunctionAliaslive, JobFunctionAliaslive]
    Properties:
      CodeUri: functions/fanout/target/function.zip
      Handler: postrider.fanout.FanOutHandler
      Role: !GetAtt FanOutRole.Arn
      LoggingConfig: { LogGroup: !Ref FanOutLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      Events:
        KeepSnapshot:
          Type: Schedule
          Properties: { Schedule: rate(1 day), Input: '{"Records":[]}' }
        NewEvents:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Storage.Outputs.EventsStream
            StartingPosition: TRIM_HORIZON
            BatchSize: 100
            ParallelizationFactor: !Ref FanOutParallelism
            FunctionResponseTypes: [ReportBatchItemFailures]
            FilterCriteria:
              Filters:
                - Pattern: '{"eventName": ["INSERT"]}'
            # A batch that still fails after an hour is discarded, and the sweeper repairs its period.
            MaximumRecordAgeInSeconds: 3600
            DestinationConfig:
              OnFailure: { Destination: !GetAtt Storage.Outputs.DiscardedQueueArn }

  FanOutLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/fanout
      RetentionInDays: !Ref LogRetentionDays

  FanOutRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt FanOutLogs.Arn
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetShardIterator, dynamodb:GetRecords]
                Resource: !GetAtt Storage.Outputs.EventsStream
              # IAM cannot narrow this action to a resource.
              - Effect: Allow
                Action: dynamodb:ListStreams
                Resource: "*"
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Storage.Outputs.FreshQueueArn
                  - !GetAtt Storage.Outputs.JobsQueueArn
                  - !GetAtt Storage.Outputs.DiscardedQueueArn

  # ---- The sender

  SenderFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sender/target/function.zip
      Handler: postrider.sender.SenderHandler
      Role: !GetAtt SenderRole.Arn
      LoggingConfig: { LogGroup: !Ref SenderLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      # It queues its own retries, which Lambda would take for a loop. The schedule bounds them.
      RecursiveLoop: Allow
      VpcConfig: !If
        - SenderInVpc
        - SubnetIds: !Split [",", !Ref SenderSubnetIds]
          SecurityGroupIds: !Split [",", !Ref SenderSecurityGroupIds]
        - !Ref AWS::NoValue
      Environment:
        Variables:
          POSTRIDER_SENDER_CONCURRENCY: !Ref SenderConcurrency
          POSTRIDER_SLOW_SENDER_CONCURRENCY: !Ref SlowSenderConcurrency
          POSTRIDER_HEADER_PREFIX: !Ref HeaderPrefix
          POSTRIDER_SUSPEND_AFTER_FAILURES: !Ref SuspendAfterFailures
          POSTRIDER_SUSPEND_AFTER: !Ref SuspendAfter
          POSTRIDER_FAILING_AFTER: !Ref FailingAfter
          POSTRIDER_ALLOWED_NETWORKS: !Ref AllowedNetworks
          POSTRIDER_TRUSTED_CA_SECRET: !If [HasTrustedCa, !GetAtt TrustedCaSecret.Id, ""]
          POSTRIDER_AWS_DESTINATIONS: !Ref AwsDestinations
      # No batching window: any would add up to 20 seconds on a quiet queue.
      Events:
        KeepSnapshot:
          Type: Schedule
          Properties: { Schedule: rate(1 day), Input: '{"Records":[]}' }
        Fresh:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.FreshQueueArn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref SenderConcurrency }
        Slow:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.SlowQueueArn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref SlowSenderConcurrency }

  SenderLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/sender
      RetentionInDays: !Ref LogRetentionDays

  SenderRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt SenderLogs.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource:
                  - !GetAtt Storage.Outputs.FreshQueueArn
                  - !GetAtt Storage.Outputs.SlowQueueArn
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:PutItem, dynamodb:UpdateItem]
                Resource: !GetAtt Storage.Outputs.EventsTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                  - dynamodb:PartiQLInsert
                  - dynamodb:PartiQLUpdate
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Storage.Outputs.SlowQueueArn
                  - !GetAtt Storage.Outputs.JobsQueueArn
              - Effect: Allow
                Action: kms:Decrypt
                Resource: !GetAtt Storage.Outputs.KmsKey
              - !If
                - HasTrustedCa
                - { Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt TrustedCaSecret.Id }
                - !Ref AWS::NoValue
              # Customers' roles, and none of this account.
              - !If
                - HasAwsDestinations
                - Effect: Allow
                  Action: sts:AssumeRole
                  NotResource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
                - !Ref AWS::NoValue
              # What Lambda itself needs to attach the function to a VPC.
              - !If
                - SenderInVpc
                - Effect: Allow
                  Action:
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:DescribeNetworkInterfaces
                    - ec2:DescribeSubnets
                    - ec2:AssignPrivateIpAddresses
                    - ec2:UnassignPrivateIpAddresses
                  Resource: "*"
                - !Ref AWS::NoValue
              # Only calls from the function's own code carry this key.
              - !If
                - SenderInVpc
                - Effect: Deny
                  Action: ec2:*
                  Resource: "*"
                  Condition:
                    "Null": { "lambda:SourceFunctionArn": "false" }
                - !Ref AWS::NoValue

  # ---- The sweeper

  SweeperFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sweeper/target/function.zip
      Handler: postrider.sweeper.SweeperHandler
      Role: !GetAtt SweeperRole.Arn
      LoggingConfig: { LogGroup: !Ref SweeperLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      Environment:
        Variables:
          POSTRIDER_DEAD_LETTER_QUEUE: !GetAtt Storage.Outputs.DeadLetterQueue
          POSTRIDER_DISCARDED_QUEUE: !GetAtt Storage.Outputs.DiscardedQueue
      # The next minute's sweep is the retry.
      EventInvokeConfig: { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 }
      Events:
        EveryMinute:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)

  SweeperLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/sweeper
      RetentionInDays: !Ref LogRetentionDays

  SweeperRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt SweeperLogs.Arn
              - Effect: Allow
                Action: dynamodb:UpdateItem
                Resource: !GetAtt Storage.Outputs.EventsTableArn
              - Effect: Allow
                Action:
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:PutItem]
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              - Effect: Allow
                Action: dynamodb:Query
                Resource:
                  - !Sub ${Storage.Outputs.EventsTableArn}/index/byTime
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/due
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/byState
                  - !Sub ${Storage.Outputs.ControlTableArn}/index/byTime
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource:
                  - !GetAtt Storage.Outputs.DeadLetterQueueArn
                  - !GetAtt Storage.Outputs.DiscardedQueueArn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Storage.Outputs.SlowQueueArn
                  - !GetAtt Storage.Outputs.JobsQueueArn

  # ---- Jobs

  JobFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs/target/function.zip
      Handler: postrider.jobs.JobHandler
      Role: !GetAtt JobRole.Arn
      LoggingConfig: { LogGroup: !Ref JobLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      # A job queues its own next step, until it is done.
      RecursiveLoop: Allow
      Environment:
        Variables:
          POSTRIDER_SENDER_CONCURRENCY: !Ref SenderConcurrency
          POSTRIDER_SLOW_SENDER_CONCURRENCY: !Ref SlowSenderConcurrency
          POSTRIDER_PROBE_INTERVAL: !Ref ProbeInterval
          POSTRIDER_OUTBOX_TABLE: !GetAtt Storage.Outputs.OutboxTable
      Events:
        KeepSnapshot:
          Type: Schedule
          Properties: { Schedule: rate(1 day), Input: '{"Records":[]}' }
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.JobsQueueArn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref JobConcurrency }

  JobLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/jobs
      RetentionInDays: !Ref LogRetentionDays

  JobRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt JobLogs.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Storage.Outputs.JobsQueueArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.EventsTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:UpdateItem, dynamodb:DeleteItem]
                Resource: !GetAtt Storage.Outputs.OutboxTableArn
              - Effect: Allow
                Action: dynamodb:Query
                Resource:
                  - !Sub ${Storage.Outputs.EventsTableArn}/index/byTime
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/byEndpoint
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/byState
                  - !Sub ${Storage.Outputs.DeliveriesTableArn}/index/due
                  - !Sub ${Storage.Outputs.ControlTableArn}/index/byTime
                  - !Sub ${Storage.Outputs.ControlTableArn}/index/byTag
              - Effect: Allow
                Action: sqs:SendMessage
                Resource:
                  - !GetAtt Storage.Outputs.SlowQueueArn
                  - !GetAtt Storage.Outputs.JobsQueueArn

  # ---- The outbox

  OutboxFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest/target/function.zip
      Handler: postrider.ingest.OutboxHandler
      Role: !GetAtt OutboxRole.Arn
      LoggingConfig: { LogGroup: !Ref OutboxLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      Environment:
        Variables:
          POSTRIDER_CATALOG: !Ref Catalog
          POSTRIDER_OUTBOX_TABLE: !GetAtt Storage.Outputs.OutboxTable
      EventInvokeConfig: { MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 }
      Events:
        # An item stays in the table until it is published, so the scan is the retry.
        Written:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Storage.Outputs.OutboxStream
            StartingPosition: TRIM_HORIZON
            BatchSize: 100
            MaximumRetryAttempts: 2
            FilterCriteria:
              Filters:
                - Pattern: '{"eventName": ["INSERT", "MODIFY"]}'
        Scan:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)
            Input: "{}"

  OutboxLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/outbox
      RetentionInDays: !Ref LogRetentionDays

  OutboxRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt OutboxLogs.Arn
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetShardIterator, dynamodb:GetRecords]
                Resource: !GetAtt Storage.Outputs.OutboxStream
              - Effect: Allow
                Action: dynamodb:ListStreams
                Resource: "*"
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:Scan
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !GetAtt Storage.Outputs.OutboxTableArn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              # An event's row in an ordering group.
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:PutItem]
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              # The number of shards, and the scan's position.
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
                Condition:
                  ForAllValues:StringEquals: { "dynamodb:LeadingKeys": [deployment] }
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt Storage.Outputs.EventsTableArn

  # ---- The ingest queue

  IngestFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest/target/function.zip
      Handler: postrider.ingest.QueueHandler
      Role: !GetAtt IngestRole.Arn
      LoggingConfig: { LogGroup: !Ref IngestLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      Environment:
        Variables:
          POSTRIDER_CATALOG: !Ref Catalog
          POSTRIDER_REJECTED_QUEUE: !GetAtt Storage.Outputs.RejectedQueue
      Events:
        KeepSnapshot:
          Type: Schedule
          Properties: { Schedule: rate(1 day), Input: '{"Records":[]}' }
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Storage.Outputs.IngestQueueArn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: { MaximumConcurrency: !Ref IngestConcurrency }

  IngestLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/ingest
      RetentionInDays: !Ref LogRetentionDays

  IngestRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt IngestLogs.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Storage.Outputs.IngestQueueArn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              # An event's row in an ordering group.
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:PutItem]
                Resource: !GetAtt Storage.Outputs.DeliveriesTableArn
              # The number of shards.
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
                Condition:
                  ForAllValues:StringEquals: { "dynamodb:LeadingKeys": [deployment] }
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt Storage.Outputs.EventsTableArn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Storage.Outputs.RejectedQueueArn

  # ---- Alerts, for the operator and by mail

  AlertFunction:
    Type: AWS::Serverless::Function
    Condition: HasAlerts
    Properties:
      CodeUri: functions/alerts/target/function.zip
      Handler: postrider.alerts.AlertHandler
      Role: !GetAtt AlertRole.Arn
      LoggingConfig: { LogGroup: !Ref AlertLogs }
      AutoPublishAliasAllProperties: true
      VersionDescription: !Sub Settings version ${SettingsVersion}
      Environment:
        Variables:
          POSTRIDER_ALERT_EMAIL_FROM: !Ref AlertEmailFrom
          POSTRIDER_OPERATOR_EVENT_BUS: !Ref OperatorEventBus
      Events:
        PostponedMail:
          Type: Schedule
          Properties: { Schedule: rate(5 minutes), Input: '{"Records":[]}' }
        Alerts:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Storage.Outputs.EventsStream
            StartingPosition: TRIM_HORIZON
            BatchSize: 25
            FunctionResponseTypes: [ReportBatchItemFailures]
            FilterCriteria:
              Filters:
                - Pattern: '{"eventName": ["INSERT"], "dynamodb": {"NewImage": {"alert": {"S": ["y"]}}}}'
            MaximumRecordAgeInSeconds: 21600
            DestinationConfig:
              OnFailure: { Destination: !GetAtt Storage.Outputs.DeadLetterQueueArn }

  AlertLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasAlerts
    Properties:
      LogGroupName: !Sub /postrider/${AWS::StackName}/alerts
      RetentionInDays: !Ref LogRetentionDays

  AlertRole:
    Type: AWS::IAM::Role
    Condition: HasAlerts
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: lambda.amazonaws.com } }
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt AlertLogs.Arn
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetShardIterator, dynamodb:GetRecords]
                Resource: !GetAtt Storage.Outputs.EventsStream
              - Effect: Allow
                Action: dynamodb:ListStreams
                Resource: "*"
              - Effect: Allow
                Action: dynamodb:BatchGetItem
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Storage.Outputs.DeadLetterQueueArn
              - !If
                - HasOperatorBus
                - Effect: Allow
                  Action: events:PutEvents
                  Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${OperatorEventBus}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query]
                Resource: !GetAtt Storage.Outputs.ControlTableArn
              # When each project was last sent a mail, and which await one.
              - Effect: Allow
                Action: [dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !GetAtt Storage.Outputs.ControlTableArn
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["mail#*"] }
              # The identity is the address or its domain, and may bring a configuration set.
              - !If
                - HasMail
                - Effect: Allow
                  Action: ses:SendEmail
                  Resource:
                    - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
                    - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/*
                  Condition:
                    StringEquals: { "ses:FromAddress": !Ref AlertEmailFrom }
                - !Ref AWS::NoValue

  # ---- For the roles of producers. Each lets its holder publish to any project, and read nothing.
  # They outlast the stack as the outbox and the queue do, since IAM deletes no policy that is attached.

  OutboxPolicy:
    Type: AWS::IAM::ManagedPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Publish webhooks through the outbox.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: dynamodb:PutItem, Resource: !GetAtt Storage.Outputs.OutboxTableArn }

  IngestPolicy:
    Type: AWS::IAM::ManagedPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Publish webhooks through the ingest queue.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt Storage.Outputs.IngestQueueArn }

Outputs:
  ApiUrl:
    Description: The API's address.
    Value: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
  DomainTarget:
    Condition: HasDomain
    Description: Point a CNAME or alias record for DomainName at this.
    Value: !GetAtt ApiDomain.RegionalDomainName
  AdminKeySecretArn:
    Description: The secret that holds the admin key.
    Value: !GetAtt Storage.Outputs.AdminKeySecret
  DashboardUrl:
    Description: The CloudWatch dashboard.
    Value: !GetAtt Monitoring.Outputs.DashboardUrl
  OutboxTable:
    Description: The table into which producers put events, inside their own transactions.
    Value: !GetAtt Storage.Outputs.OutboxTable
  OutboxTableArn:
    Value: !GetAtt Storage.Outputs.OutboxTableArn
  OutboxPolicyArn:
    Description: The managed policy for a producer that writes to the outbox.
    Value: !Ref OutboxPolicy
  IngestQueue:
    Description: The queue to which producers and EventBridge rules can send events.
    Value: !GetAtt Storage.Outputs.IngestQueue
  IngestQueueArn:
    Value: !GetAtt Storage.Outputs.IngestQueueArn
  IngestPolicyArn:
    Description: The managed policy for a producer that sends to the ingest queue.
    Value: !Ref IngestPolicy
  RejectedQueue:
    Description: Where invalid messages of the ingest queue are kept.
    Value: !GetAtt Storage.Outputs.RejectedQueue
  RejectedQueueArn:
    Value: !GetAtt Storage.Outputs.RejectedQueueArn
  StorageStack:
    Description: The nested stack whose outputs name the tables, queues and key.
    Value: !Ref Storage
