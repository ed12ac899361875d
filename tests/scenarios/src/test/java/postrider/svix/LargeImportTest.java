package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashMap;
import org.junit.jupiter.api.Test;
import postrider.options.Signatures;
import postrider.testing.Receiver;

class LargeImportTest extends WithTwoServers {
  @Test
  void theReceiversOfTwoHundredApplicationsVerifyUnderTheirOldSecrets() {
    var secrets = new HashMap<String, String>();
    for (int i = 0; i < 200; i++) {
      String app =
          before
              .post("/app", i % 2 == 0 ? "{'name':'N'}" : "{'name':'N','uid':'org." + i + "'}")
              .ok()
              .text("id");
      String endpoint =
          before
              .post(
                  "/app/" + app + "/endpoint",
                  "{'url':'" + receiver.url("127.0.0.1", "/" + app) + "'}")
              .ok()
              .text("id");
      secrets.put(app, before.get("/app/" + app + "/endpoint/" + endpoint + "/secret").text("key"));
    }
    assertThat(assertImportExits(0))
        .contains("[200] Application", "Applications: 200 imported", "Endpoints: 200 imported");

    secrets
        .keySet()
        .forEach(app -> after.post("/app/" + app + "/msg", "{'eventType':'a','payload':{}}").ok());
    // The verifying library compares the timestamp with the real time.
    target.clock.advanceTo(Instant.now());
    target.settle();
    assertThat(receiver.requests())
        .allMatch(
            request ->
                Signatures.verifies("svix", secrets.get(request.target().substring(1)), request))
        .extracting(Receiver.Request::target)
        .doesNotHaveDuplicates()
        .hasSize(200);
  }
}
