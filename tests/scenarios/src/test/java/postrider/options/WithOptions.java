package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import postrider.client.Answer;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Gives a test class one rig, and each endpoint a project. Options are JSON in single quotes. */
abstract class WithOptions {
  static final String ALL =
      "'eventTypes':['invoice.*'],'headers':{'Authorization':'Bearer hush-hush'},'rateLimitPerSecond':500,'captureResponseBody':true,'circuitBreaker':true,'bodyFormat':'data'";
  static final String DATA = "{ \"z\": 10.50, \"a\": \"日本語 🎉\" }";

  static Rig rig;
  @AutoClose final Receiver receiver = Receiver.tls();

  @BeforeAll
  static void startRig() {
    rig = Rig.start("RETRY_SCHEDULE", "1s");
  }

  @AfterAll
  static void stopRig() {
    rig.close();
  }

  /** The Standard Webhooks library compares a signature's timestamp with the real time. */
  @BeforeEach
  void keepUpWithTheRealTime() {
    rig.clock.advanceTo(Instant.now());
  }

  @AfterEach
  void finishRetries() {
    rig.aws.reset();
    rig.advance(Duration.ofSeconds(2));
  }

  Hook hook(String options) {
    return hook(rig, options);
  }

  Hook hook(Rig on, String options) {
    Tenant tenant = on.tenant();
    return new Hook(tenant, create(tenant, receiver.url(), options).ok());
  }

  static Answer create(Tenant tenant, String url, String options) {
    String fields = "'name':'Hook','url':'" + url + "'" + (options.isEmpty() ? "" : ",") + options;
    return tenant.withNewKey().post("/webhook-endpoints", object(fields));
  }

  static String object(String fields) {
    return "{" + fields.replace('\'', '"') + "}";
  }

  Receiver.Request send(Hook hook, String data) {
    return send(rig, hook, data);
  }

  /** Publishes an event, and returns the one request that it causes. */
  Receiver.Request send(Rig on, Hook hook, String data) {
    int before = receiver.requests().size();
    hook.tenant().publishData(data);
    on.settle();
    assertThat(receiver.requests()).hasSize(before + 1);
    return receiver.requests().get(before);
  }

  static void assertRefused(Answer answer, int status, String cause) {
    assertThat(answer.status()).as("%s", answer).isEqualTo(status);
    assertThat(answer.text("detail")).contains(cause);
  }
}
