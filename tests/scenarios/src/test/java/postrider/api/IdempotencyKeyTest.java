package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;
import static postrider.api.Calls.member;
import static postrider.api.Calls.race;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.testing.Tenant;

/** Which keys are accepted, and which calls count as repeats of one another. */
class IdempotencyKeyTest extends KeyedRoutes {

  @ParameterizedTest
  @EnumSource(names = "TEST", mode = EnumSource.Mode.EXCLUDE)
  void theSameKeyWithOtherFieldsIsAConflict(Route route) {
    send(keyed, route).ok();

    assertReused(assertStoresNothing(rig, () -> send(keyed, route, route.otherBody)));
  }

  @ParameterizedTest
  @EnumSource(names = {"RECOVER", "REPLAY", "TEST"})
  void theSameKeyOnAnotherEndpointIsAConflict(Route route) {
    send(keyed, route).ok();
    String other = endpointOf(tenant);

    assertReused(assertStoresNothing(rig, () -> keyed.post(other + route.path, json(route.body))));
  }

  @ParameterizedTest
  @EnumSource
  void aKeyIsOneTo255VisibleCharacters(Route route) {
    for (String bad : List.of("", "a b", "k".repeat(256))) {
      assertProblem(
          assertStoresNothing(rig, () -> send(rig.admin.with("Idempotency-Key", bad), route)),
          400,
          "invalid_request",
          "'Idempotency-Key'");
    }
    send(rig.admin.with("Idempotency-Key", "!,~".repeat(85)), route).ok();
  }

  @Test
  void oneKeyServesEveryRouteProjectAndCaller() {
    Api developer = keyed.as(member(tenant, "dev"));
    Tenant other = rig.tenant();

    Stream<Answer> more =
        Stream.of(send(developer, Route.TEST), keyed.post(endpointOf(other) + "test", ""));

    assertThat(Stream.concat(Stream.of(Route.values()).map(route -> send(keyed, route)), more))
        .map(answer -> answer.ok().text("id"))
        .doesNotHaveDuplicates();
    other.call("DELETE", "").ok();
  }

  @Test
  void aRefusalLeavesTheKeyUnused() {
    String disabled = endpointOf(tenant);
    rig.admin.post(disabled + "disable", "").ok();

    assertThat(
            List.of(
                send(keyed, Route.PROJECT, "{'name':'A','id':'" + tenant.id() + "'}"),
                send(keyed, Route.API_KEY, "{'name':'A','projectId':'none'}"),
                send(keyed, Route.REPAIR, "{'since':'2999-01-01T00:00:00Z'}"),
                send(keyed, Route.RECOVER, "{}"),
                send(keyed, Route.REPLAY, "{'eventIds':['none']}"),
                keyed.post(disabled + "test", "")))
        .map(answer -> answer.text("code"))
        .containsExactly(
            "project_id_taken",
            "not_found",
            "invalid_request",
            "invalid_request",
            "invalid_request",
            "endpoint_disabled");
    assertThat(Route.values()).allMatch(route -> send(keyed, route).status() == route.status);
  }

  @Test
  void aProjectWithItsOwnIdIsNotTakenByItsOwnRepeat() {
    String body = "{'id':'mine','name':'Mine'}";

    assertThat(race(i -> send(keyed, Route.PROJECT, body))).map(Answer::status).containsOnly(201);
    assertReused(send(keyed, Route.PROJECT, "{'id':'other','name':'Mine'}"));
  }

  @Test
  void theSameRequestFormattedDifferentlyIsARepeat() {
    Answer first = send(keyed, Route.REPLAY, "{" + SINCE + ",'eventTypes':['a','b']}").ok();

    assertThat(
            send(
                    keyed,
                    Route.REPLAY,
                    "{'eventTypes':['b','a'], 'until':null, 'includeDelivered':false, 'since':'2020-01-01T01:00:00.0+01:00'}")
                .body())
        .isEqualTo(first.body());
    assertReused(send(keyed, Route.REPLAY, "{" + SINCE + ",'eventTypes':['a']}"));
  }

  @Test
  void aRequestWithAFutureUntilIsARepeatThoughTheClockHasMoved() {
    String body = "{" + SINCE + ",'until':'2999-01-01T00:00:00Z'}";

    assertThat(send(keyed, Route.RECOVER, body).ok().body())
        .isEqualTo(send(keyed, Route.RECOVER, body).body());
  }
}
