package postrider.destination.aws;

import java.util.List;
import java.util.Map;
import postrider.core.json.Json;

/**
 * A resource in a customer's account, and the role that may write to it.
 *
 * @param actions what the role must be allowed to do to the resource
 */
public record AwsTarget(
    String kind, String arn, String roleArn, String externalId, List<String> actions) {
  public String region() {
    return part(3);
  }

  public String account() {
    return part(4);
  }

  public String name() {
    return part(5);
  }

  private String part(int index) {
    return arn.split(":", -1)[index];
  }

  /** The IAM policy that the role needs. It also limits each session of the role. */
  Json permission() {
    // The resource can be encrypted under a key of the customer's own.
    String service = part(2) + "." + region() + ".amazonaws.com";
    return policy(
        allow().put("Action", actions.size() == 1 ? actions.get(0) : actions).put("Resource", arn),
        allow()
            .put("Action", List.of("kms:GenerateDataKey", "kms:Decrypt"))
            .put("Resource", "*")
            .put("Condition", requiring("kms:ViaService", service)));
  }

  /** The trust policy that lets our account assume the role, for this endpoint only. */
  Json trust(String ourAccount) {
    return policy(
        allow()
            .put("Principal", Map.of("AWS", "arn:" + part(1) + ":iam::" + ourAccount + ":root"))
            .put("Action", "sts:AssumeRole")
            .put("Condition", requiring("sts:ExternalId", externalId)));
  }

  private static Json allow() {
    return Json.object().put("Effect", "Allow");
  }

  private static Map<String, ?> requiring(String key, String value) {
    return Map.of("StringEquals", Map.of(key, value));
  }

  private static Json policy(Json... statements) {
    return Json.object().put("Version", "2012-10-17").put("Statement", List.of(statements));
  }
}
