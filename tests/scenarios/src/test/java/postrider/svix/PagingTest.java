package postrider.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.client.Answer;

class PagingTest extends WithApplication {
  /** Creates three endpoints, and five messages that each took two attempts. */
  @ParameterizedTest
  @CsvSource({
    "/msg, 5",
    "/endpoint, 3",
    "/endpoint/first/msg, 5",
    "/attempt/endpoint/first, 10",
    "/attempt/msg/m4, 6",
    "/msg/m4/endpoint, 3"
  })
  void aListPagesForwardAndBack(String list, int size) {
    endpoint(",'uid':'first'");
    for (int i = 0; i < 5; i++) {
      if (i == 4) {
        endpoint("");
        endpoint("");
      }
      receiver.answers(500);
      send("a", ",'eventId':'m" + i + "'");
      rig.settle();
      receiver.answers(204);
      rig.advance(Duration.ofSeconds(2));
    }
    List<String> whole = svix.all(app + list + "?limit=250", "id");
    assertThat(whole).doesNotHaveDuplicates().hasSize(size);
    for (int limit = 1; limit <= 3; limit++) {
      String path = app + list + "?limit=" + limit;
      assertThat(svix.all(path, "id")).isEqualTo(whole);
      Answer page = svix.get(path);
      while (page.text("done").equals("false")) {
        page = svix.get(path + "&iterator=" + page.text("iterator"));
      }
      var back = new ArrayList<>(Calls.texts(page.list("data"), "id"));
      do {
        page = svix.get(path + "&iterator=" + page.text("prevIterator")).ok();
        back.addAll(0, Calls.texts(page.list("data"), "id"));
      } while (page.text("done").equals("false"));
      assertThat(back).isEqualTo(whole);
    }
  }

  @Test
  void filtersNarrowMessagesAndAttempts() {
    String endpoint = endpoint(",'uid':'e'");
    String first = send("a", ",'channels':['eu']");
    rig.settle();
    rig.clock.advance(Duration.ofSeconds(1));
    Instant between = rig.clock.instant();
    receiver.answers(503);
    String second = send("b", "");
    rig.settle();
    Map.of(app + "/msg", "id", endpoint + "/msg", "id", app + "/attempt/endpoint/e", "msgId")
        .forEach(
            (list, id) -> {
              assertThat(svix.all(list + "?event_types=a,b", id))
                  .as(list)
                  .containsExactly(second, first);
              for (String query :
                  List.of(
                      "event_types=a",
                      "event_types=a&event_types=c",
                      "event_types%5B%5D=a",
                      "channel=eu",
                      "before=" + between)) {
                assertThat(svix.all(list + "?" + query, id))
                    .as("%s %s", list, query)
                    .containsExactly(first);
              }
              assertThat(svix.all(list + "?after=" + between, id)).as(list).containsExactly(second);
              assertInvalid(svix.get(list + "?tag=t"), "tag", "no filter");
              assertInvalid(svix.get(list + "?limit=251"), "limit", "1 to 250");
              assertInvalid(svix.get(list + "?iterator=msg_1"), "iterator", "this list has given");
            });
    assertThat(svix.all(app + "/attempt/endpoint/e?status=2", "msgId")).containsExactly(second);
    assertThat(svix.all(app + "/attempt/endpoint/e?status_code_class=200", "msgId"))
        .containsExactly(first);
    assertThat(svix.all(endpoint + "/msg?status=1", "id")).containsExactly(second);
    assertThat(svix.get(endpoint + "/stats").body())
        .startsWith(Calls.json("{'success':1,'pending':1,'fail':0"));
  }

  @Test
  void aFilterThatMatchesLittleReadsABoundedPartAndPagingFindsTheRest() {
    String rare = send("a", ",'channels':['rare']");
    String batch =
        Stream.generate(() -> "{'type':'a','data':{}}")
            .limit(100)
            .collect(Collectors.joining(",", "{'events':[", "]}"));
    IntStream.range(0, 15).forEach(i -> tenant.post("/events/batch", Calls.json(batch)).ok());
    Answer page = svix.get(app + "/msg?channel=rare");
    assertThat(page.list("data")).isEmpty();
    assertThat(page.text("done")).isEqualTo("false");
    assertThat(svix.all(app + "/msg?channel=rare", "id")).containsExactly(rare);
    String late = send("a", ",'channels':['late']");
    assertThat(svix.all(app + "/msg?channel=late&after=2020-01-01T00:00:00Z", "id"))
        .containsExactly(late);
    rig.loseTheStream();
  }

  @Test
  void aPageOfLargePayloadsEndsBeforeAReplyWouldBeTooLarge() {
    String body = "{'eventType':'a','payload':{'a':'" + "x".repeat(250_000) + "'}}";
    IntStream.range(0, 12).forEach(i -> svix.post(app + "/msg?with_content=false", body).ok());
    assertThat(svix.get(app + "/msg").list("data")).hasSizeBetween(1, 11);
    assertThat(svix.all(app + "/msg?limit=50", "id")).hasSize(12).doesNotHaveDuplicates();
  }
}
