package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import postrider.client.Answer;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

/** Gives each test a new application and a receiver. */
abstract class WithApplication {
  @AutoClose static Rig rig;
  static SvixApi svix;

  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final String app = "/app/" + tenant.id();

  @BeforeAll
  static void start() {
    rig = Rig.start("RETRY_SCHEDULE", "1s,1s");
    svix = new SvixApi(rig.admin);
  }

  /** Each field must have a comma before it. Returns the endpoint's path. */
  String endpoint(String fields) {
    return app
        + "/endpoint/"
        + svix.post(app + "/endpoint", "{'url':'" + receiver.url() + "'" + fields + "}")
            .ok()
            .text("id");
  }

  /** Returns the message's id. */
  String send(String type, String fields) {
    return svix.post(app + "/msg", "{'eventType':'" + type + "','payload':{}" + fields + "}")
        .ok()
        .text("id");
  }

  List<String> received() {
    rig.settle();
    return receiver.requests().stream().map(request -> request.header("svix-id")).toList();
  }

  static void assertInvalid(Answer answer, String field, String cause) {
    assertThat(answer.status()).as("%s", answer).isEqualTo(422);
    Answer detail = answer.list("detail").get(0);
    assertThat(detail.object("loc").body()).contains('"' + field + '"');
    assertThat(detail.text("msg")).contains(cause);
  }
}
