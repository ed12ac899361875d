package postrider.store.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.job.Task;

class TasksTest {
  private static final String PERIOD =
      "'since':'2026-09-26T11:00:00.000Z','until':'2026-09-26T12:00:00.000Z'";
  private static final String ENDPOINT = "'endpoint':'ep_0123456789abcdef'";
  private static final String KEY = "0123456789abcdef0123456789abcdef0";
  private static final List<String> STORED =
      List.of(
          "{'kind':'repair'," + PERIOD + "}",
          "{'kind':'recover',"
              + PERIOD
              + ","
              + ENDPOINT
              + ",'askedSince':'1970-01-01T00:00:00.000Z'}",
          "{'kind':'replay',"
              + PERIOD
              + ","
              + ENDPOINT
              + ",'eventTypes':['a.*'],'eventIds':[],'includeDelivered':false}",
          "{'kind':'replay',"
              + ENDPOINT
              + ",'eventTypes':null,'eventIds':['e'],'includeDelivered':true}",
          "{'kind':'drain'," + ENDPOINT + "}",
          "{'kind':'spread','events':['" + KEY + "e']}",
          "{'kind':'retire'," + ENDPOINT + "}",
          "{'kind':'scrub','event':'" + KEY + "'}",
          "{'kind':'erasure','resourceId':''}",
          "{'kind':'expire'," + PERIOD + ",'retention':'PT1H'}",
          "{'kind':'renew'}",
          "{'kind':'upgrade'}",
          "{'kind':'erase','project':'acme'}");

  @Test
  void everyKindOfTaskIsWrittenAsItWasRead() {
    List<String> stored = STORED.stream().map(text -> text.replace('\'', '"')).toList();
    List<Task> tasks = stored.stream().map(Tasks::parse).toList();

    assertThat(tasks.stream().map(task -> Tasks.json(task))).containsExactlyElementsOf(stored);
    assertThat(tasks.stream().map(Task::getClass).distinct())
        .hasSameSizeAs(Task.class.getPermittedSubclasses());
  }

  @Test
  void aKindFromALaterReleaseIsRefused() {
    assertThatThrownBy(() -> Tasks.parse("{\"kind\":\"later\"}"))
        .hasMessage("A job of an unknown kind: later");
  }
}
