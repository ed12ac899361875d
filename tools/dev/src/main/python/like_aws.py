"""Makes MiniStack do as AWS does, where Postrider needs that. It is pinned, as are these names."""

import importlib
import re
from typing import Any


def names_in(module: str) -> dict[str, Any]:
    return vars(importlib.import_module(f"ministack.{module}"))


def describe_buses_by_arn() -> None:
    """MiniStack finds a bus by its name alone, and checks the call against a rule."""
    iam, events = names_in("core.iam_actions"), names_in("services.eventbridge")
    buses, describe = iam["eventbridge_resource_arns"], events["_describe_event_bus"]
    iam["eventbridge_resource_arns"] = lambda body, *context: (
        buses(body, *context) or re.findall(r'"Name":"(arn:[^"]+:event-bus/[^"]+)"', body.decode())
    )
    events["_describe_event_bus"] = lambda data: describe(
        {"Name": data.get("Name", "default").split(":event-bus/")[-1]}
    )


def treat_nested_stacks_like_others() -> None:
    """MiniStack neither transforms their templates, nor heeds their deletion policies."""
    names = names_in("services.cloudformation.provisioners")
    check, delete = names["_check_nested_stack_capabilities"], names["_delete_resource"]

    def check_and_transform(parent: str, template: dict[str, object]) -> None:
        check(parent, template)
        transform = names_in("services.cloudformation.engine")["_apply_transforms"]
        transformed = dict(transform(template))
        template.clear()
        template.update(transformed)

    def delete_unless_retained(kind: str, name: str, properties: object, *context: str) -> None:
        stack = names_in("services.cloudformation")["_stacks"].get(context[0]) if context else None
        resource = stack["_template"]["Resources"].get(context[1], {}) if stack else {}
        if not resource.get("DeletionPolicy", "").startswith("Retain"):
            delete(kind, name, properties, *context)

    names["_check_nested_stack_capabilities"] = check_and_transform
    names["_delete_resource"] = delete_unless_retained


def start_up_like_snapstart() -> None:
    """MiniStack has no SnapStart, with which a start-up is no part of a call.

    So it takes none of the account's concurrency, and may last 130 seconds and not 10.
    https://docs.aws.amazon.com/lambda/latest/dg/lambda-runtime-environment.html
    """
    runtime, service = names_in("core.lambda_runtime"), names_in("services.lambda_svc")
    spawn = runtime["ProvidedWorker"]._spawn

    def count(calls: int) -> None:
        with service["_inflight_lock"]:
            service["_inflight_total"] += calls

    def spawn_uncounted(worker: object, init_timeout: float | None = None) -> None:
        count(-1)
        try:
            spawn(worker, init_timeout)
        finally:
            count(1)

    runtime["ProvidedWorker"]._spawn = spawn_uncounted
    runtime["_PROVIDED_INIT_TIMEOUT"] = 130


def read_concurrency_as_a_number() -> None:
    """CloudFormation turns a parameter's text into the number that a mapping needs."""
    names = names_in("services.lambda_svc")
    limit = names["_sqs_esm_concurrency"]

    def limit_of(mapping: dict[str, Any], *others: object) -> object:
        scaling = mapping.get("ScalingConfig") or {}
        scaling.update({name: int(value) for name, value in scaling.items()})
        return limit(mapping, *others)

    names["_sqs_esm_concurrency"] = limit_of


def patch() -> None:
    describe_buses_by_arn()
    treat_nested_stacks_like_others()
    start_up_like_snapstart()
    read_concurrency_as_a_number()
