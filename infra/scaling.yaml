AWSTemplateFormatVersion: "2010-09-09"
Description: Scales the provisioned capacity of a table, or of one of its indexes, to 70% use.

Parameters:
  Table:
    Type: String
  Index:
    Type: String
    Default: ""
  Least:
    Type: Number

Conditions:
  IsTable: !Equals [!Ref Index, ""]

# With no role named, Application Auto Scaling uses its service-linked one.
Resources:
  Reads:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties:
      ServiceNamespace: dynamodb
      ResourceId: !If [IsTable, !Sub "table/${Table}", !Sub "table/${Table}/index/${Index}"]
      ScalableDimension: !If [IsTable, "dynamodb:table:ReadCapacityUnits", "dynamodb:index:ReadCapacityUnits"]
      MinCapacity: !Ref Least
      MaxCapacity: 40000

  ReadPolicy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties:
      PolicyName: reads
      PolicyType: TargetTrackingScaling
      ScalingTargetId: !Ref Reads
      TargetTrackingScalingPolicyConfiguration:
        TargetValue: 70
        PredefinedMetricSpecification: { PredefinedMetricType: DynamoDBReadCapacityUtilization }

  Writes:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties:
      ServiceNamespace: dynamodb
      ResourceId: !If [IsTable, !Sub "table/${Table}", !Sub "table/${Table}/index/${Index}"]
      ScalableDimension: !If [IsTable, "dynamodb:table:WriteCapacityUnits", "dynamodb:index:WriteCapacityUnits"]
      MinCapacity: !Ref Least
      MaxCapacity: 40000

  WritePolicy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties:
      PolicyName: writes
      PolicyType: TargetTrackingScaling
      ScalingTargetId: !Ref Writes
      TargetTrackingScalingPolicyConfiguration:
        TargetValue: 70
        PredefinedMetricSpecification: { PredefinedMetricType: DynamoDBWriteCapacityUtilization }
