package postrider.simulation;

import postrider.core.json.Json;
import postrider.testing.CustomerAccount;
import postrider.testing.Receiver;

/** Where endpoints can point: two servers, and the ARNs of a customer's queue and bus. */
record Targets(Receiver plain, Receiver forClients, String queue, String bus) {
  /** Returns null unless the endpoint's kind is http. */
  String urlOf(KnownEndpoint endpoint) {
    return endpoint.kind.equals("http")
        ? (endpoint.needsCertificate ? forClients : plain).url("127.0.0.1", "/" + endpoint.name)
        : null;
  }

  /** Returns null unless the endpoint is a queue or a bus. */
  Json targetOf(KnownEndpoint endpoint) {
    return endpoint.isBus() || endpoint.kind.equals("sqs")
        ? Json.object()
            .put("arn", endpoint.isBus() ? bus : queue)
            .put("roleArn", CustomerAccount.roleArn(endpoint.name))
        : null;
  }
}
