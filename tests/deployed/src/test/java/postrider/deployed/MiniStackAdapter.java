package postrider.deployed;

import java.util.ArrayList;
import java.util.Map;
import java.util.stream.Stream;
import postrider.dev.emulator.Emulator;

/** The changes that MiniStack needs in the templates. docs/testing.md lists each. */
final class MiniStackAdapter {
  private MiniStackAdapter() {}

  static void adapt(Template template) {
    template.at("Globals", "Function").fields().put("Runtime", "provided.al2023");
    template.at("Globals", "Function").fields().remove("SnapStart");
    // AWS lets sqs:SendMessage cover SendMessageBatch, and likewise for deleting. MiniStack does
    // not.
    for (Template function : template.functions().values()) {
      for (Template statement : template.statements(function)) {
        var actions = new ArrayList<Object>(statement.list("Action"));
        Stream.of("sqs:SendMessage", "sqs:DeleteMessage")
            .filter(actions::contains)
            .forEach(action -> actions.add(action + "Batch"));
        statement.fields().put("Action", actions);
      }
    }
    // AWS checks each statement against its table. MiniStack checks the call, against no table.
    allowAnywhere(template, "SenderRole", "dynamodb:BatchExecuteStatement");
    // MiniStack tells IAM neither the identity nor the sender of a mail.
    allowAnywhere(template, "AlertRole", "ses:SendEmail");
  }

  /** The name that MiniStack gives an API does not resolve. */
  static void reachByPath(Template template, Emulator emulator) {
    template
        .at("Outputs", "ApiUrl")
        .fields()
        .put("Value", Map.of("Fn::Sub", emulator.endpoint() + "/_aws/execute-api/${Api}/$default"));
  }

  private static void allowAnywhere(Template template, String role, String action) {
    Template document =
        Template.of(template.at("Resources", role, "Properties").list("Policies").get(0))
            .at("PolicyDocument");
    var statements = new ArrayList<Object>(document.list("Statement"));
    statements.add(Map.of("Effect", "Allow", "Action", action, "Resource", "*"));
    document.fields().put("Statement", statements);
  }

  /** MiniStack refuses an alarm on metric math. */
  static void adaptNested(Template stack) {
    stack
        .resources("AWS::CloudWatch::Alarm")
        .forEach(
            (name, alarm) -> {
              if (alarm.fields().containsKey("Metrics")) {
                stack.at("Resources").fields().remove(name);
              }
            });
  }

  /**
   * When it updates a nested stack, MiniStack forgets the attributes of the resources that have not
   * changed. A new value of a tag changes them all, in place.
   */
  static void tagStorage(Template template, String value) {
    template.at("Resources", "Storage", "Properties").fields().put("Tags", Map.of("source", value));
  }
}
