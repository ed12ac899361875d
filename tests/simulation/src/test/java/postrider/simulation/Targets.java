package postrider.simulation;

import postrider.core.json.Json;
import postrider.testing.CustomerAccount;
import postrider.testing.Receiver;

/** Where endpoints can point: two servers, and the ARNs of a customer's queue and bus. */
record Targets(Receiver plain, Receiver forClients, String queue, String bus) {
  /** Null unless its kind is http. */
  String urlOf(KnownEndpoint endpoint) {
    return endpoint.kind.equals("http")
        ? (endpoint.needsCertificate ? forClients : plain).url("127.0.0.1", "/" + endpoint.name)
        : null;
  }

  /** Null unless it is in an AWS account. */
  Json targetOf(KnownEndpoint endpoint) {
    return endpoint.isBus() || endpoint.kind.equals("sqs")
        ? Json.object()
            .put("arn", endpoint.isBus() ? bus : queue)
            .put("roleArn", CustomerAccount.roleArn(endpoint.name))
        : null;
  }
}
