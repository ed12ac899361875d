package postrider.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.texts;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.runtime.Parallel;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/** What a read asks of DynamoDB, at one size and at ten times that. */
class ReadCostTest {
  record Cost(int calls, int rows) {}

  @AutoClose final Rig rig = Rig.start("SHARDS", "2");
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  private Cost costOf(Runnable read) {
    var rows = new AtomicInteger();
    rig.aws.reset();
    rig.aws.after(
        (request, response) -> {
          rows.addAndGet(response instanceof QueryResponse query ? query.scannedCount() : 0);
          return response;
        });
    read.run();
    return new Cost(rig.aws.seen(DynamoDbRequest.class).size(), rows.get());
  }

  /** Writes more rows like one that the product wrote, each changed by the edit. */
  private void copy(
      String table,
      Predicate<Map<String, AttributeValue>> which,
      int from,
      int to,
      BiFunction<Integer, String, String> edit) {
    var model = rig.rows(table).stream().filter(which).findFirst().orElseThrow();
    var puts = new ArrayList<WriteRequest>();
    for (int i = from; i < to; i++) {
      var row = new HashMap<>(model);
      int number = i;
      row.replaceAll(
          (name, value) ->
              value.s() == null ? value : AttributeValue.fromS(edit.apply(number, value.s())));
      puts.add(WriteRequest.builder().putRequest(put -> put.item(row)).build());
    }
    Parallel.chunks(puts, 25)
        .forEach(
            chunk ->
                rig.dynamo.batchWriteItem(
                    write ->
                        write.requestItems(Map.of(rig.storage.output(table + "_TABLE"), chunk))));
  }

  private void copyProjects(int from, int to) {
    String hash = Bytes.hash(tenant.id()).substring(0, 20);
    copy(
        "CONTROL",
        row ->
            row.get("pk").s().equals("project#" + tenant.id())
                && row.get("sk").s().equals("project"),
        from,
        to,
        (i, text) -> text.replace(tenant.id(), "p" + i).replace(hash, "%020x".formatted(i)));
  }

  /** Writes one copy for each of this many seconds before the delivery's own time. */
  private void copyDelivery(Answer delivery, int from, int to, int secondsApart) {
    String digits = delivery.text("id").substring(4);
    copy(
        "DELIVERIES",
        row -> row.get("sk").s().equals(digits),
        from,
        to,
        (i, text) ->
            text.replace(
                digits,
                Times.sortable(Times.fromSortable(digits).minusSeconds((long) i * secondsApart))
                    + digits.substring(11)));
  }

  /** Makes a delivery to a new endpoint, which either fails at once or succeeds. */
  private Answer delivery(boolean failing) {
    String type = "t" + rig.clock.millis();
    Hook hook =
        Hook.create(
            tenant,
            receiver,
            "eventTypes",
            List.of(type),
            "url",
            failing ? "https://private.test/" : receiver.url());
    rig.names.point("private.test", "10.0.0.1");
    tenant.post("/events", Tenant.event(type, type)).ok();
    rig.settle();
    rig.clock.advance(Duration.ofMinutes(5));
    return hook.deliveries().get(0);
  }

  @Test
  void aPageOfASearchLooksAtTwoThousandProjectsHoweverManyThereAre() {
    copyProjects(0, 200);
    Cost few =
        costOf(
            () -> assertThat(rig.admin.get("/projects?q=nothing").optional("nextCursor")).isNull());
    copyProjects(200, 2300);
    Cost many =
        costOf(
            () ->
                assertThat(rig.admin.get("/projects?q=nothing").optional("nextCursor"))
                    .isNotNull());

    assertThat(few.calls()).isLessThanOrEqualTo(5);
    assertThat(many).isEqualTo(new Cost(1 + 4 * (1 + 5), 2000));
    assertThat(texts(rig.admin.all("/projects?q=P229").toList(), "id"))
        .hasSize(11)
        .contains("p229", "p2299");
  }

  @Test
  void theFailingListReadsNoHealthyEndpoint() {
    Answer failed = delivery(true);
    for (int i = 0; i < 2; i++) {
      tenant.retry(failed).ok();
      rig.settle();
    }
    Runnable list = () -> assertThat(rig.admin.all("/webhook-endpoints?health=failing")).hasSize(1);
    var bulk = new Bulk(rig.handlers.beans(), tenant);
    bulk.endpoints(receiver, 5);
    Cost few = costOf(list);
    bulk.endpoints(receiver, 45);
    assertThat(costOf(list)).isEqualTo(few).isEqualTo(new Cost(2, 1));
  }

  @Test
  void anEndpointsFailuresAreListedWithoutReadingItsNeighbours() {
    Answer own = delivery(true);
    Answer neighbours = delivery(true);
    Runnable list =
        () ->
            assertThat(
                    tenant.all(
                        "/webhook-deliveries?status=failed&endpointId=" + own.text("endpointId")))
                .hasSize(1);
    list.run();
    copyDelivery(neighbours, 1, 20, 60);
    Cost few = costOf(list);
    copyDelivery(neighbours, 20, 200, 60);
    assertThat(costOf(list).rows()).isEqualTo(few.rows()).isOne();
    assertThat(tenant.all("/webhook-deliveries?status=failed")).hasSize(201);
  }

  @Test
  void statisticsTakeACallForEachBucketAndNotForEachDelivery() {
    Answer delivered = delivery(false);
    String path = "/webhook-endpoints/" + delivered.text("endpointId") + "/stats";
    copyDelivery(delivered, 1, 300, 200);
    Cost few = costOf(() -> assertThat(tenant.get(path).number("delivered")).isEqualTo(300));
    copyDelivery(delivered, 1, 3000, 20);
    Cost many = costOf(() -> assertThat(tenant.get(path).number("delivered")).isEqualTo(3000));

    assertThat(List.of(few, many)).allMatch(cost -> cost.calls() <= 15 + 25);
  }

  @Test
  void manyShardsDoNotCutStatisticsShort() {
    rig.redeploy(Rig.strict("SHARDS", "32"));
    copyDelivery(delivery(false), 1, 300, 10);
    Answer stats = tenant.get("/stats");
    assertThat(stats.number("delivered")).isEqualTo(300);
    assertThat(stats.optional("nextCursor")).isNull();
  }

  /** DynamoDB ends a call at 1 MB. Here it ends at two rows, so hundreds stand for millions. */
  @Test
  void statisticsOfMoreThanAPageAddUpToTheSame() {
    copyDelivery(delivery(false), 1, 500, 11);
    copyDelivery(delivery(true), 1, 120, 47);
    Answer whole = tenant.get("/stats").ok();
    rig.aws.reset();
    rig.aws.before(
        request ->
            request instanceof QueryRequest query ? query.toBuilder().limit(2).build() : request);

    var pages = new ArrayList<Answer>();
    rig.admin
        .pages(tenant.path("/stats"))
        .forEach(
            page -> {
              assertThat(rig.aws.seen(QueryRequest.class).size())
                  .isLessThan(2 * 3 * 256 * (pages.size() + 1));
              pages.add(page);
            });

    assertThat(pages).hasSizeGreaterThan(1);
    assertThat(whole.number("delivered") + " " + whole.number("failed")).isEqualTo("500 120");
    for (String count : List.of("delivered", "failed", "pending")) {
      assertThat(byStart(pages, count)).isEqualTo(byStart(List.of(whole), count));
    }
  }

  private static Map<String, Integer> byStart(List<Answer> pages, String count) {
    return pages.stream()
        .flatMap(page -> page.list("buckets").stream())
        .filter(bucket -> bucket.number(count) != 0)
        .collect(
            Collectors.toMap(
                bucket -> bucket.text("start"), bucket -> bucket.number(count), Integer::sum));
  }
}
