package postrider.store.table;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.micronaut.json.JsonMapper;
import io.micronaut.json.tree.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.runtime.json.Fields;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;
import postrider.testing.Unchecked;

/** Runs today's code on what each format stored. {@link MakeExport} wrote the files. */
class StoredFormatTest {
  @AutoClose final Receiver receiver = Receiver.tls();
  Export export;

  static IntStream formats() {
    return IntStream.rangeClosed(1, Export.TODAYS_FORMAT);
  }

  @Test
  void everyColumnAndEveryKindOfDeliveryJobAndMessageIsInTodaysExport() throws IOException {
    read(Export.TODAYS_FORMAT);
    var tables =
        Map.of(
            EventTable.class,
            "EVENTS",
            DeliveryTable.class,
            "DELIVERIES",
            ControlTable.class,
            "CONTROL");
    var everywhere = new HashSet<String>();
    tables.forEach(
        (table, name) -> {
          List<String> exported =
              export.rows(name).stream().flatMap(row -> row.keySet().stream()).distinct().toList();
          assertThat(exported).as(name).containsAll(columns(table));
          assertThat(values(name, "v")).hasSameSizeAs(export.rows(name)).isSubsetOf("1", "2", "3");
          everywhere.addAll(exported);
        });

    assertThat(everywhere).containsAll(columns(Column.class));
    List<JavaClass> records =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("postrider.store")
                .stream()
                .filter(type -> type.isRecord() && type.isAssignableTo(StoredRecord.class))
                .toList();
    assertThat(records).isNotEmpty();
    for (JavaClass record : records) {
      assertThat(export.rows("CONTROL").stream().flatMap(row -> row.keySet().stream()))
          .as(record.getName())
          .containsAll(
              RecordSchemas.of(record.reflect().asSubclass(StoredRecord.class)).attributeNames());
    }
    assertThat(values("DELIVERIES", "is"))
        .contains("pending", "held", "delivered", "failed", "givenUp");
    String[] jobKinds =
        "repair recover replay drain spread retire scrub erasure expire renew upgrade erase"
            .split(" ");
    assertThat(jobKinds).hasSameSizeAs(Task.class.getPermittedSubclasses());
    assertThat(values("CONTROL", "task"))
        .map(task -> Fields.of(task).text("kind"))
        .containsOnly(jobKinds);
    assertThat(export.with("queue"))
        .map(message -> message.get("queue"))
        .contains("FRESH", "SLOW", "JOBS");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void theApiAnswersAsItDidAndOldCredentialsAndKeysWork(int format) throws IOException {
    read(format);
    try (Rig rig = export.open()) {
      for (Map<String, Object> call : export.with("path")) {
        JsonNode then =
            JsonMapper.createDefault().readValue((String) call.get("reply"), JsonNode.class);
        assertKeeps(
            rig.admin.get((String) call.get("path")).ok().json(), then, (String) call.get("path"));
      }

      var acme = new Tenant(rig.admin, "acme");
      for (Answer failed : acme.all("/webhook-deliveries?status=failed")) {
        assertThat(
                acme.all(
                    "/webhook-deliveries?status=failed&endpointId=" + failed.text("endpointId")))
            .map(Answer::body)
            .containsExactly(failed.body());
      }
      assertThat(acme.get("/events/delivered").body()).contains("{ \"n\": 10.50, ");
      assertThat(
              acme.with("Idempotency-Key", "plain")
                  .post("/webhook-endpoints", export.fact("request"))
                  .body())
          .isEqualTo(export.fact("reply"));
      assertThat(acme.as(export.fact("apiKey")).publish().status()).isEqualTo(202);
      String token =
          rig.admin.post("/developer-tokens", "{\"subject\":\"auth0|42\"}").text("token");
      assertThat(rig.anyone.as(token).all("/projects"))
          .map(project -> project.text("id"))
          .containsExactly("acme");
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  void allUnfinishedWorkIsFinished(int format) throws IOException {
    read(format);
    try (Rig rig = export.open()) {
      rig.settle();
      assertThat(sent()).as("by the stored messages alone").contains("pending", "probed");
      assertAllIsFinished(rig, format);
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  @Tag("slow")
  void allUnfinishedWorkIsFinishedWhenARestoreCopiesItIntoARunningStack(int format)
      throws IOException {
    read(format);
    try (Rig old = export.open();
        var rig = new Rig(TestEmulator.newStorage(), old.clock, Rig.strict())) {
      rig.restore(old.prefix(), () -> rig.advance(Duration.ofSeconds(1)));
      assertAllIsFinished(rig, format);
    }
  }

  private void assertAllIsFinished(Rig rig, int format) {
    var acme = new Tenant(rig.admin, "acme");
    rig.handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
    for (Answer paused : rig.admin.get("/webhook-endpoints?hold=paused").items()) {
      var owner = new Tenant(rig.admin, paused.text("projectId"));
      String path = "/webhook-endpoints/" + paused.text("id");
      if (paused.text("pausedWhileMuted").equals("true")) {
        owner.call("PATCH", path, Json.object().put("muted", false)).ok();
      } else {
        owner.post(path + "/resume", "").ok();
      }
    }
    for (int i = 0; i < 40; i++) {
      rig.advance(Duration.ofSeconds(1L << Math.min(i, 13)));
    }
    // The last sweep may have started the repair that follows a day without events.
    IntStream.range(0, 3).forEach(i -> rig.advance(Duration.ofMinutes(1)));

    assertThat(sent())
        .containsExactlyInAnyOrder(
            "pending",
            "delivered",
            "not-fanned-out",
            "outbox",
            "waiting",
            "slow",
            "leased",
            "paused",
            "suspended",
            "probed",
            "over-the-limit",
            "failed");
    assertThat(receiver.requests())
        .allSatisfy(
            request -> {
              String name = request.header("BusinessMode-Event-Type");
              assertThat(request.header("X-Name")).isEqualTo(name);
              assertThat(request.isSignedWith(export.fact("secret of " + name))).isTrue();
            });
    assertThat(acme.all("/webhook-deliveries?status=pending")).isEmpty();
    if (format > 1) {
      assertThat(new Tenant(rig.admin, export.fact("wide")).deliveries()).hasSize(2);
      assertThat(rig.everything()).doesNotContain("a-person");
      rig.admin
          .with("Idempotency-Key", "k")
          .post(export.fact("restored") + "/rotate-secret", "")
          .ok();
    }
    assertThat(rig.rows("CONTROL"))
        .as("running jobs, but for the one that every pull endpoint has")
        .noneMatch(
            row ->
                row.containsKey("checkpoint")
                    && !(format > 1
                        && row.get("id")
                            .s()
                            .equals(export.fact("pull").replaceFirst(".*ep_", "drain_"))));
    assertThat(rig.rows("EVENTS").toString()).doesNotContain(export.fact("erased"));
    assertThat(rig.rows("OUTBOX")).map(item -> item.get("id").s()).containsExactly("rejected");
  }

  private void read(int format) throws IOException {
    export = Export.read(format, receiver.url("127.0.0.1", ""));
  }

  private List<String> sent() {
    return receiver.requests().stream()
        .map(request -> request.header("BusinessMode-Event-Id"))
        .toList();
  }

  private List<String> values(String table, String column) {
    return export.rows(table).stream()
        .map(row -> row.get(column))
        .filter(Objects::nonNull)
        .map(value -> requireNonNullElse(value.s(), value.n()))
        .toList();
  }

  private static List<String> columns(Class<?> owner) {
    return Stream.of(owner.getFields())
        .filter(field -> field.getType() == Column.class)
        .map(field -> ((Column<?>) Unchecked.get(() -> field.get(null))).name())
        .toList();
  }

  /** A reply may have gained fields. */
  private static void assertKeeps(JsonNode now, JsonNode then, String where) {
    assertThat(now).as(where).isNotNull();
    if (then.isObject()) {
      then.entries()
          .forEach(
              field ->
                  assertKeeps(
                      now.get(field.getKey()), field.getValue(), where + " " + field.getKey()));
    } else if (then.isArray()) {
      assertThat(now.size()).as(where).isEqualTo(then.size());
      IntStream.range(0, then.size())
          .forEach(i -> assertKeeps(now.get(i), then.get(i), where + " " + i));
    } else {
      assertThat(now).as(where).isEqualTo(then);
    }
  }

  @Test
  void anOrderingGroupThatIsBeingPulledGoesOn() throws IOException {
    read(Export.TODAYS_FORMAT);
    try (Rig rig = export.open()) {
      Api puller = rig.anyone.as(export.fact("pullToken"));
      for (String id : List.of("first", "second")) {
        IntStream.range(0, 3).forEach(i -> rig.advance(Duration.ofHours(1)));
        Answer item = puller.post(export.fact("pull") + "/pull", "").ok().items().get(0);
        assertThat(item.text("body")).isEqualTo('"' + id + '"');
        puller
            .post(
                export.fact("pull") + "/ack",
                Json.object().put("deliveryIds", List.of(item.text("deliveryId"))))
            .ok();
      }
    }
  }
}
