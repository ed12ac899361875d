package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.race;
import static postrider.api.Calls.texts;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.client.Answer;
import postrider.core.delivery.Route;
import postrider.core.json.Json;
import postrider.testing.Logs;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.kms.model.KmsRequest;

/** The routes on which an Idempotency-Key is optional and stores the first reply. */
/** A call that is repeated with its Idempotency-Key takes effect once. */
class IdempotencyTest extends KeyedRoutes {

  @ParameterizedTest
  @EnumSource
  void aRepeatGetsTheFirstReplyForADayAndChangesNothing(Route route) {
    Answer first = send(keyed, route);
    rig.clock.advance(Duration.ofHours(23));

    Answer again = assertStoresNothing(rig, () -> send(keyed, route));

    assertThat(first.status()).isEqualTo(route.status);
    assertThat(again.toString()).isEqualTo(first.toString());
    assertThat(again.headers().firstValue("Content-Type")).hasValue("application/json");
    rig.clock.advance(Duration.ofHours(1));
    assertThat(send(keyed, route).ok().text("id")).isNotEqualTo(first.text("id"));
  }

  @ParameterizedTest
  @EnumSource
  void racingCallsMakeOneThingAndOneAuditLine(Route route) {
    long before = things();
    try (var logs = new Logs()) {
      List<Answer> answers = race(i -> send(keyed, route).ok());

      assertThat(answers).map(Answer::body).containsOnly(answers.get(0).body());
      assertThat(things()).isEqualTo(before + 1);
      assertThat(logs.of("audit")).hasSize(1);
      assertThat(logs.lines()).noneMatch(line -> line.contains("prk_"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallWhoseReplyWasLostCanBeSentAgain(Route route) {
    long before = things();
    rig.aws.loseReplies(TransactWriteItemsRequest.class::isInstance);
    assertThat(send(keyed, route).status()).isEqualTo(503);
    rig.aws.reset();

    assertThat(send(keyed, route).status()).isEqualTo(route.status);
    assertThat(things()).isEqualTo(before + 1);
  }

  @ParameterizedTest
  @EnumSource
  void withoutAKeyEachCallMakesItsOwnAndNoReplyIsStored(Route route) {
    long rows = rows().count();
    rig.aws.reset();

    assertThat(send(rig.admin, route).ok().text("id"))
        .isNotEqualTo(send(rig.admin, route).ok().text("id"));
    assertThat(rows()).hasSize((int) rows + 2);
    assertThat(rig.aws.seen(KmsRequest.class)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLAY", "TEST"})
  void aRepeatGetsItsReplyAlsoOnceTheEndpointIsDisabled(Route route) {
    Answer first = send(keyed, route).ok();
    rig.admin.post(endpoint + "disable", "").ok();

    assertThat(send(keyed, route).body()).isEqualTo(first.body());
    rig.clock.advance(Duration.ofHours(24));
    assertProblem(send(keyed, route), 409, "endpoint_disabled", "disabled");
  }

  @Test
  void twoReplaysWithOneKeySendEachEventOnce() {
    List<String> ids = texts(Stream.generate(tenant::publish).limit(5).toList(), "id");
    rig.settle();
    String body = Json.object().put("eventIds", ids).toString();

    for (int times = 0; times < 2; times++) {
      rig.finishJob(tenant.path("/jobs/" + send(keyed, Route.REPLAY, body).ok().text("id")));
    }

    assertThat(receiver.requests()).hasSize(2 * ids.size());
    assertReused(send(keyed, Route.REPLAY, "{'eventIds':['" + ids.get(0) + "']}"));
  }

  @Test
  void twoTestsWithOneKeySendOneRequest() {
    String id = send(keyed, Route.TEST).ok().text("id");
    send(keyed, Route.TEST).ok();
    rig.settle();

    assertThat(receiver.eventIds()).containsExactly(id);
  }

  /** Events, and control rows other than stored replies. */
  private static long things() {
    return rows().filter(row -> !row.contains("receipt#")).count();
  }

  private static Stream<String> rows() {
    return Stream.of("EVENTS", "CONTROL")
        .flatMap(table -> rig.rows(table).stream())
        .map(Object::toString)
        .filter(row -> !row.contains("line#"));
  }
}
