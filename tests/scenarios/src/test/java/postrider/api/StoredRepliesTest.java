package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.member;
import static postrider.api.Calls.storedText;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;

/** A stored reply leaks nothing, and is erased with its project. */
class StoredRepliesTest extends KeyedRoutes {

  @Test
  void aRepeatNeedsCurrentAuthority() {
    Api developer = keyed.as(member(tenant, "dev"));
    send(developer, Route.REPLAY).ok();
    tenant.post("/members/remove", Json.object().put("subject", "dev")).ok();

    assertThat(send(developer, Route.REPLAY).status()).isEqualTo(404);
  }

  @Test
  void aRepeatShowsTheApiKeyWhichIsNotStoredInTheClear() {
    keyFor(tenant.id()).ok();
    String text = keyFor(tenant.id()).ok().text("key");

    assertThat(tenant.as(text).publish().status()).isEqualTo(202);
    assertThat(storedText(rig)).doesNotContain(text.substring(text.length() - 43));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'name':'A'}", "{'name':'A','id':'to.be.erased'}"})
  void nothingOfAnErasedProjectStaysOrIsHandedBack(String body) {
    Answer project = send(keyed, Route.PROJECT, body).ok();
    var erased = new Tenant(rig.admin, project.text("id"));
    String apiKey = keyFor(erased.id()).ok().text("key");
    keyed.post(endpointOf(erased) + "test", "").ok();

    erased.call("DELETE", "").ok();
    assertProblem(send(keyed, Route.PROJECT, body), 409, "project_id_taken", "being erased");
    assertThat(keyFor(erased.id()).status()).isEqualTo(404);
    for (int steps = 0; steps < 5; steps++) {
      rig.advance(Times.SETTLING);
    }

    assertThat(storedText(rig)).doesNotContain(erased.id());
    Answer again = send(keyed, Route.PROJECT, body).ok();
    assertThat(again.text("createdAt")).isNotEqualTo(project.text("createdAt"));
    String fresh = keyFor(again.text("id")).ok().text("key");
    assertThat(fresh).isNotEqualTo(apiKey);
    assertThat(new Tenant(rig.admin, again.text("id")).as(fresh).publish().status()).isEqualTo(202);
  }

  @Test
  void anErasureSparesAReplyWhoseKeyHasPassedToAnotherProject() {
    var erased = new Tenant(rig.admin, send(keyed, Route.PROJECT).ok().text("id"));
    rig.clock.advance(Duration.ofHours(24));
    erased.call("DELETE", "").ok();
    var reused = new AtomicBoolean();
    String tag = "#" + erased.id();
    rig.aws.before(
        request -> {
          if (request instanceof DeleteItemRequest delete
              && delete.expressionAttributeValues().toString().contains(tag)
              && !reused.getAndSet(true)) {
            send(keyed, Route.PROJECT).ok();
          }
          return request;
        });

    rig.advance(Duration.ofSeconds(2));

    assertThat(reused).isTrue();
    assertThat(assertStoresNothing(rig, () -> send(keyed, Route.PROJECT)).status()).isEqualTo(201);
  }

  private Answer keyFor(String project) {
    return send(keyed, Route.API_KEY, "{'name':'A','projectId':'" + project + "'}");
  }
}
