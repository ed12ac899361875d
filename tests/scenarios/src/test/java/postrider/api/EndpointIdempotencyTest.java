package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINT;
import static postrider.api.Calls.ENDPOINTS;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.member;
import static postrider.api.Calls.race;
import static postrider.api.Calls.texts;
import static postrider.api.Calls.token;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

/** Creating an endpoint needs an Idempotency-Key, and a repeat gets the first reply. */
class EndpointIdempotencyTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();
  final Tenant keyed = tenant.with("Idempotency-Key", "the-key");

  @Test
  void aKeyIs1To255VisibleCharacters() {
    for (Tenant caller :
        List.of(
            tenant,
            tenant.with("Idempotency-Key", ""),
            tenant.with("Idempotency-Key", "a b"),
            tenant.with("Idempotency-Key", "k".repeat(256)))) {
      assertProblem(
          assertStoresNothing(rig, () -> caller.post(ENDPOINTS, ENDPOINT)),
          400,
          "invalid_request",
          "'Idempotency-Key'");
    }
    assertThat(tenant.with("Idempotency-Key", "!,~".repeat(85)).post(ENDPOINTS, ENDPOINT).status())
        .isEqualTo(201);
  }

  @Test
  void theSameRequestGetsTheOriginalReplyFor24Hours() {
    Answer first = keyed.post(ENDPOINTS, ENDPOINT);
    Instant end = rig.clock.instant().plus(Duration.ofHours(24));
    tenant.call("POST", ENDPOINTS + "/" + first.text("id") + "/disable").ok();

    rig.clock.advanceTo(end.minusMillis(2));
    Answer again =
        assertStoresNothing(
            rig,
            () ->
                keyed.post(
                    ENDPOINTS, json("{ 'url': 'https:\\/\\/receiver.test/', 'name': 'Hook' }")));
    assertThat(again).hasToString(first.toString());

    assertThat(keyed.post(ENDPOINTS, ENDPOINT).text("id")).isNotEqualTo(first.text("id"));
  }

  @Test
  void theSameKeyWithOtherFieldsIsAConflict() {
    keyed.post(ENDPOINTS, ENDPOINT).ok();

    for (String other :
        List.of(ENDPOINT.replace("Hook", "Other"), ENDPOINT.replace("receiver", "other"))) {
      assertProblem(
          assertStoresNothing(rig, () -> keyed.post(ENDPOINTS, other)),
          409,
          "idempotency_key_reused",
          "'Idempotency-Key'");
    }
  }

  @Test
  void racingCallsWithOneKeyMakeOneEndpoint() {
    List<Answer> answers = race(i -> keyed.post(ENDPOINTS, ENDPOINT).ok());

    assertThat(answers).extracting(Answer::body).containsOnly(answers.get(0).body());
    assertThat(texts(tenant.all(ENDPOINTS), "id")).containsExactly(answers.get(0).text("id"));
  }

  @Test
  void aCallWhoseWriteSucceededButLostItsReplyCanBeSentAgain() {
    rig.aws.loseReplies(TransactWriteItemsRequest.class::isInstance);
    Answer lost = keyed.post(ENDPOINTS, ENDPOINT);
    rig.aws.reset();

    assertThat(lost.status()).isEqualTo(503);
    String id = keyed.post(ENDPOINTS, ENDPOINT).text("id");
    assertThat(texts(tenant.all(ENDPOINTS), "id")).containsExactly(id);
  }

  @Test
  void aKeyBelongsToOneProjectCallerAndRoute() {
    List<Tenant> callers =
        List.of(
            keyed,
            keyed.as(member(tenant, "admin")),
            keyed.as(member(tenant, "bob")),
            rig.tenant().with("Idempotency-Key", "the-key"));
    keyed.publish();

    List<String> ids =
        callers.stream().map(caller -> caller.post(ENDPOINTS, ENDPOINT).text("id")).toList();

    assertThat(ids).doesNotHaveDuplicates();
    assertThat(keyed.as(token(rig.admin, "bob")).post(ENDPOINTS, ENDPOINT).text("id"))
        .isEqualTo(ids.get(2));
  }

  @Test
  void aRefusedCallDoesNotUseUpItsKey() {
    assertProblem(
        keyed.post(ENDPOINTS, json("{'url':'https://receiver.test/'}")),
        400,
        "invalid_request",
        "'name'");
    assertThat(keyed.post(ENDPOINTS, ENDPOINT).status()).isEqualTo(201);
  }

  @Test
  void aRemovedMemberGetsNoStoredReply() {
    Tenant developer = keyed.as(member(tenant, "dev"));
    developer.post(ENDPOINTS, ENDPOINT).ok();
    tenant.post("/members/remove", Json.object().put("subject", "dev")).ok();

    assertProblem(developer.post(ENDPOINTS, ENDPOINT), 404, "not_found", "project");
  }
}
