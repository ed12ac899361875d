package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.encoded;
import static postrider.api.Calls.texts;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class ListsTest {
  static final String DELIVERIES = "/webhook-deliveries";

  @AutoClose static final Rig rig = Rig.start("SHARDS", "4");
  final Tenant tenant = rig.tenant();

  /** Publishes events that each occurred before the previous one. Returns the ids newest first. */
  List<String> publish(int count) {
    var ids = new ArrayList<String>();
    for (int i = 0; i < count; i++) {
      ids.add(
          0,
          tenant
              .post(
                  "/events",
                  Json.object()
                      .put("type", "t")
                      .put("data", Json.object())
                      .put("occurredAt", Instant.EPOCH.minusSeconds(i)))
              .text("id"));
    }
    return ids;
  }

  void publish(String id, String type, String resource) {
    tenant
        .post(
            "/events",
            Tenant.event(id, type)
                .put("resource", Json.object().put("type", "paid").put("id", resource)))
        .ok();
  }

  List<String> events(String query) {
    return texts(tenant.all("/events?limit=1&" + query), "id");
  }

  @Test
  void pagesOf50RunNewestFirstByAcceptanceAcrossShards() {
    List<String> ids = publish(101);

    assertThat(texts(tenant.get("/events").items(), "id")).isEqualTo(ids.subList(0, 50));
    assertThat(tenant.get("/events?limit=100").items()).hasSize(100);
    assertThat(texts(tenant.all("/events?limit=7"), "id")).isEqualTo(ids);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/events", DELIVERIES, "/webhook-endpoints"})
  void cursorsGiveEveryItemOnceWhileNewOnesArrive(String list) {
    Runnable arrive =
        () -> {
          tenant.endpoint("https://receiver.test/");
          tenant.publish();
          rig.fanOutAndReconcile();
        };
    IntStream.range(0, 5).forEach(i -> arrive.run());
    List<String> before = texts(tenant.get(list).items(), "id");

    Answer page = tenant.get(list + "?limit=4");
    var seen = new ArrayList<>(texts(page.items(), "id"));
    while (page.optional("nextCursor") != null) {
      arrive.run();
      page = tenant.get(list + "?limit=4&cursor=" + page.text("nextCursor"));
      seen.addAll(texts(page.items(), "id"));
    }

    assertThat(seen).hasSizeGreaterThan(4).isEqualTo(before);
  }

  @Test
  void eventsOfOneMillisecondAreEachListedOnce() {
    var ids = new ArrayList<String>();
    for (int i = 0; i < 12; i++) {
      rig.clock.advance(Duration.ofMillis(-1)); // undoes the rig's step
      ids.add(tenant.publish().text("id"));
    }

    assertThat(events("")).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void eventsAreFilteredByTypeResourceAndAcceptance() {
    String odd = "a,\"b\\ +é😀";
    publish("a", "paid", odd);
    publish("b", "sent", odd);
    Instant second = rig.clock.instant();
    publish("c", "paid", "a");
    publish("d", "paid.late", "b");
    Instant fourth = rig.clock.instant();

    assertThat(events("type=paid")).containsExactly("c", "a");
    assertThat(events("resourceId=" + encoded(odd))).containsExactly("b", "a");
    assertThat(events("resourceId=a")).containsExactly("c");
    assertThat(events("type=sent&resourceId=" + encoded(odd))).containsExactly("b");
    assertThat(events("since=" + second)).containsExactly("d", "c", "b");
    assertThat(events("until=" + second)).containsExactly("a");
    assertThat(events("since=" + second + "&until=" + second)).isEmpty();
    assertThat(events("type=paid&since=" + second + "&until=" + fourth)).containsExactly("c");
    assertThat(
            events(
                "since="
                    + DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                        fourth.atOffset(ZoneOffset.ofHours(2)))))
        .containsExactly("d");
    assertThat(events("since=0001-01-01T00:00:00Z&until=9999-01-01T00:00:00Z")).hasSize(4);
    assertThat(events("until=1960-01-01T00:00:00Z")).isEmpty();
  }

  @Test
  void deliveriesAreFilteredByStatusEndpointAndEventAloneOrTogether() throws IOException {
    try (Rig own = Rig.start("SHARDS", "4", "RETRY_SCHEDULE", "1s,1s");
        Receiver good = Receiver.tls().answers(204);
        Receiver bad = Receiver.tls().answers(500)) {
      Tenant project = own.tenant();
      String works = project.endpoint(good.url()).text("id");
      String fails = project.endpoint(bad.url()).text("id");
      String old = project.publish().text("id");
      project.publish();
      IntStream.range(0, 3).forEach(i -> own.advance(Duration.ofSeconds(3)));
      String tried = project.publish().text("id");
      own.settle();
      String untried = project.publish().text("id");
      own.fanOutAndReconcile();
      List<Answer> all = project.deliveries();
      assertThat(texts(all, "eventId"))
          .hasSize(8)
          .startsWith(untried, untried, tried)
          .endsWith(old);
      assertThat(texts(all, "status")).contains("pending", "delivered", "failed");

      for (String status : List.of("", "pending", "delivered", "failed")) {
        for (String endpoint : List.of("", works, fails, "none")) {
          for (String event : List.of("", old, tried, "none")) {
            var filter =
                new HashMap<>(Map.of("status", status, "endpointId", endpoint, "eventId", event));
            filter.values().removeIf(String::isEmpty);
            String query =
                filter.keySet().stream()
                    .map(name -> "&" + name + "=" + filter.get(name))
                    .collect(Collectors.joining());
            List<Answer> matching =
                all.stream()
                    .filter(
                        item ->
                            filter.keySet().stream()
                                .allMatch(name -> item.text(name).equals(filter.get(name))))
                    .toList();

            assertThat(texts(project.all(DELIVERIES + "?limit=1" + query), "id"))
                .as(query)
                .isEqualTo(texts(matching, "id"));
          }
        }
      }

      String attempts =
          DELIVERIES
              + "/"
              + project.all(DELIVERIES + "?status=failed").get(0).text("id")
              + "/attempts?limit=2";
      assertThat(texts(project.all(attempts), "number")).containsExactly("3", "2", "1");
      assertProblem(
          project.get(
              DELIVERIES
                  + "/"
                  + all.get(0).text("id")
                  + "/attempts?cursor="
                  + project.get(attempts).text("nextCursor")),
          400,
          "invalid_cursor",
          "'cursor'");
    }
  }

  @Test
  void aCursorFromAnotherListIsRefused() {
    publish(2);
    String cursor = "cursor=" + tenant.get("/events?limit=1").text("nextCursor");

    for (String path :
        List.of(
            tenant.path("/events?type=t&" + cursor),
            tenant.path("/events?" + cursor + "0"),
            tenant.path("/events?cursor="),
            tenant.path(DELIVERIES + "?" + cursor),
            tenant.path(DELIVERIES + "?eventId=none&" + cursor),
            tenant.path("/webhook-endpoints?" + cursor),
            tenant.path("/members?" + cursor),
            rig.tenant().path("/events?" + cursor),
            "/projects?" + cursor,
            "/api-keys?" + cursor)) {
      assertProblem(rig.admin.get(path), 400, "invalid_cursor", "'cursor'");
    }
  }
}
