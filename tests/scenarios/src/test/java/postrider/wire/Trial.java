package postrider.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import postrider.client.Answer;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** One event for one endpoint in a project of its own, after its first attempt. */
record Trial(Tenant tenant, Answer endpoint) {
  static Trial of(Rig rig, String url) {
    return of(rig, url, "{}");
  }

  static Trial of(Rig rig, String url, String data) {
    Trial trial = published(rig, url, data);
    rig.settle();
    return trial;
  }

  /** Nothing is sent until the rig settles. */
  static Trial published(Rig rig, String url, String data) {
    Tenant tenant = rig.tenant();
    Answer endpoint = tenant.endpoint(url);
    tenant.publishData(data);
    return new Trial(tenant, endpoint);
  }

  String secret() {
    return endpoint.text("signingSecret");
  }

  Answer delivery() {
    return tenant.delivery();
  }

  /** Returns the delivery's only attempt. */
  Answer attempt() {
    List<Answer> attempts = tenant.attempts(delivery());
    assertThat(attempts).hasSize(1);
    return attempts.get(0);
  }

  void assertAnswered(int status) {
    Answer attempt = attempt();
    assertThat(attempt.optional("statusCode")).as(attempt.body()).isEqualTo("" + status);
    assertThat(attempt.optional("errorCode")).isEqualTo(status / 100 == 2 ? null : "http_status");
    assertThat(delivery().text("status")).isEqualTo(status / 100 == 2 ? "delivered" : "pending");
  }

  void assertWillBeRetried(String error, String detail) {
    assertEnded("pending", error, detail);
  }

  void assertFailedAtOnce(String error, String detail) {
    assertEnded("failed", error, detail);
  }

  private void assertEnded(String status, String error, String detail) {
    Answer attempt = attempt();
    assertThat(attempt.optional("errorCode")).as(attempt.body()).isEqualTo(error);
    assertThat(attempt.optional("statusCode")).isNull();
    assertThat(attempt.text("errorDetail")).contains(detail).doesNotContain("127.0.", "PRIVATE");
    Answer delivery = delivery();
    assertThat(delivery.text("status")).isEqualTo(status);
    assertThat(delivery.text("lastErrorCode")).isEqualTo(error);
    assertThat(delivery.number("attemptCount")).isEqualTo(1);
  }
}
