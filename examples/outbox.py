"""Places an order and its webhook in one DynamoDB transaction: both commit, or neither does.

Needs boto3. Run it twice with one order: the second transaction is cancelled, and sends nothing.
"""

import argparse
import json
import os
import sys
import uuid
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient


def place_order(
    dynamodb: "DynamoDBClient", orders: str, outbox: str, project: str, order: str, event: str
) -> bool:
    """Returns False if the order exists already, and then nothing is written."""
    body = {
        "type": "order.placed",
        "resource": {"type": "order", "id": order},
        "data": {"orderId": order},
    }
    try:
        dynamodb.transact_write_items(
            TransactItems=[
                {
                    "Put": {
                        "TableName": orders,
                        "Item": {"id": {"S": order}},
                        "ConditionExpression": "attribute_not_exists(id)",
                    }
                },
                {
                    "Put": {
                        "TableName": outbox,
                        "Item": {
                            "projectId": {"S": project},
                            "id": {"S": event},
                            "body": {"S": json.dumps(body)},
                        },
                    }
                },
            ]
        )
    except dynamodb.exceptions.TransactionCanceledException as cancelled:
        if cancelled.response["CancellationReasons"][0]["Code"] != "ConditionalCheckFailed":
            raise
        return False
    return True


def connect(emulator: str | None) -> "DynamoDBClient":
    if emulator is None:
        return boto3.client("dynamodb")
    # With all of these given, boto3 looks for no real account and asks no metadata address.
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    return boto3.client(
        "dynamodb",
        endpoint_url=emulator,
        region_name="us-east-1",
        aws_access_key_id="test",
        aws_secret_access_key="test",
        config=Config(proxies={}),
    )


def create_if_missing(dynamodb: "DynamoDBClient", table: str) -> None:
    try:
        dynamodb.create_table(
            TableName=table,
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        print(f"Created the table {table}. Delete it when you are done.")
    except dynamodb.exceptions.ResourceInUseException:
        pass
    dynamodb.get_waiter("table_exists").wait(TableName=table, WaiterConfig={"Delay": 1})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--emulator", help="the Emulator line of ./postrider dev")
    where.add_argument("--aws", action="store_true", help="use your AWS credentials and region")
    parser.add_argument("--outbox", required=True, help="the outbox table's name")
    parser.add_argument("--orders", default="postrider-example-orders", help="created if missing")
    parser.add_argument("project")
    parser.add_argument("order")
    given = parser.parse_args()

    dynamodb = connect(given.emulator)
    create_if_missing(dynamodb, given.orders)
    event = str(uuid.uuid4())
    if not place_order(dynamodb, given.orders, given.outbox, given.project, given.order, event):
        sys.exit(f"Cancelled: the order {given.order} exists already. No webhook is sent.")
    print(f"Committed the order {given.order} with the event {event}.")


if __name__ == "__main__":
    main()
