package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;

/** Each test starts with a message whose first attempt has failed. */
class DisablingTest extends WithApplication {
  private static final String OWN = "/webhook-endpoints/own";

  private String endpoint;
  private String failed;

  @BeforeEach
  void failTheFirstAttempt() {
    endpoint = endpoint(",'uid':'own'");
    receiver.answers(500, 204);
    failed = send("a", "");
    assertThat(received()).containsExactly(failed);
  }

  private void disabled(boolean disabled) {
    svix.send("PATCH", endpoint, "{'disabled':" + disabled + "}").ok();
  }

  private void muted(boolean muted) {
    tenant.call("PATCH", OWN, Json.object().put("muted", muted)).ok();
  }

  private Answer act(String action) {
    return tenant.post(OWN + "/" + action, "").ok();
  }

  private List<String> retries() {
    rig.advance(Duration.ofSeconds(5));
    rig.advance(Duration.ofSeconds(5));
    return received().stream().skip(1).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PATCH", "PUT", "unmuting"})
  void aDisabledEndpointGetsItsRetryOnlyOnceItIsEnabledAndNoMessageOfThatTime(String way) {
    disabled(true);
    send("a", "");
    svix.send("PATCH", endpoint, "{'description':'Another'}").ok();
    assertThat(retries()).isEmpty();

    switch (way) {
      case "PATCH" -> disabled(false);
      case "PUT" -> svix.send("PUT", endpoint, "{'url':'" + receiver.url() + "'}").ok();
      default -> muted(false);
    }

    assertThat(retries()).containsExactly(failed);
  }

  @Test
  void aNativeMutingKeepsTheRetry() {
    muted(true);
    svix.send("PATCH", endpoint, "{'description':'Another'}").ok();

    assertThat(retries()).containsExactly(failed);
  }

  @Test
  void aNativeDisablingKeepsTheRetry() {
    act("disable");

    assertThat(retries()).containsExactly(failed);
  }

  @Test
  void aMutedEndpointCanBeDisabled() {
    muted(true);
    disabled(true);

    assertThat(retries()).isEmpty();
  }

  @Test
  void enablingDoesNotEndAPause() {
    act("pause");
    disabled(true);
    disabled(false);
    assertThat(retries()).isEmpty();

    act("resume");

    assertThat(retries()).containsExactly(failed);
  }

  @Test
  void resumingDoesNotEndADisabling() {
    disabled(true);
    act("pause");

    assertThat(act("resume").body()).contains("\"hold\":\"paused\"", "\"pausedWhileMuted\":true");
    assertThat(retries()).isEmpty();

    disabled(false);
    assertThat(retries()).containsExactly(failed);
  }

  @Test
  void anEndpointThatCanNeverBeEnabledAgainCanBeResumed() {
    disabled(true);
    act("disable");
    assertThat(retries()).isEmpty();

    act("resume");

    assertThat(retries()).containsExactly(failed);
  }
}
