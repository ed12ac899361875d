package postrider.store.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.json;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.Period;
import postrider.core.admission.TenantLimits;
import postrider.core.id.DeliveryId;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Task;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.service.job.Jobs;
import postrider.store.deployment.Checkpoints;
import postrider.store.ordering.BlockingDeliveries;
import postrider.store.project.MailStore;
import postrider.store.project.ProjectStore;
import postrider.store.secret.Vault;
import postrider.testing.Authority;
import postrider.testing.Hook;
import postrider.testing.MovedClock;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Rig;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;
import postrider.testing.TestEmulator;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.kms.KmsClient;

/**
 * Writes the export that {@link StoredFormatTest} opens. It runs only when named, with {@code
 * -Dtest=MakeExport}. Once a format is released, its file must not be made again: add another.
 */
class MakeExport {
  /**
   * This is far in the future, since an emulator may delete rows whose TTL has passed in real time.
   */
  static final Instant START = Instant.parse("2100-01-01T00:00:00Z");

  static final String PERIOD = "{\"since\":\"" + START + "\"}";

  @AutoClose
  final Rig rig =
      new Rig(
          TestEmulator.newStorage(),
          new MovedClock(),
          Rig.strict(
              "RETRY_SCHEDULE",
              "10s,8h",
              "SUSPEND_AFTER_FAILURES",
              "2",
              "SUSPEND_AFTER",
              "1s",
              "FAILING_AFTER",
              "1s"),
          // With these limits, one slow attempt is too many, and an event to two endpoints is wide.
          new TenantLimits(1, 2, 2, 1, 400));

  @AutoClose final Receiver receiver = Receiver.tls();
  final List<Map<String, Object>> entries = new ArrayList<>();
  final List<String> paths =
      new ArrayList<>(
          List.of(
              "/projects",
              "/api-keys",
              "/webhook-endpoints?hold=suspended",
              "/webhook-endpoints?hold=paused",
              "/webhook-endpoints?health=failing",
              "/portal",
              "/event-types",
              "/projects/saas/webhook-endpoints",
              "/projects/saas/members",
              "/projects/saas/events",
              "/projects/saas/jobs"));
  final Tenant saas = new Tenant(rig.admin, "saas");
  final Tenant acme = new Tenant(rig.admin, "acme");

  @Test
  void write() throws IOException {
    rig.clock.advanceTo(START);
    restored();
    rig.admin.post("/projects", "{\"id\":\"acme\",\"name\":\"Acme\"}").ok();
    finishedWork();
    changedEndpoint();
    access();
    operations();
    throughTheSvixApi();
    Hook pulled = otherKinds();
    waitingWork();
    pulled.post("pull", json("{'leaseSeconds':3600}")).ok();
    workUnderWay();
    removalsUnderWay();
    outbox();

    recordReplies();
    recordStorage();
    new Export(entries).write(receiver.url("127.0.0.1", ""));
    assertThat(Export.read(Export.TODAYS_FORMAT, Export.RECEIVER).entries()).hasSameSizeAs(entries);
  }

  /** The restored endpoint's secrets stay under the previous deployment's key. */
  private void restored() {
    try (var old = new Rig(TestEmulator.newStorage(), rig.clock, Rig.strict())) {
      Tenant tenant = old.tenant();
      tenant.publish();
      fact("restored", tenant.path(Hook.create(tenant, receiver).path()));
      var unused = rig.bean(Vault.class).derive("a key of its own");
      rig.restore(old.prefix(), () -> {});
    }
  }

  private void finishedWork() {
    act(endpoint("givenUp", ""), "pause", "");
    send("givenUp");
    for (Duration step : List.of(Duration.ofDays(31), Duration.ofHours(2), Duration.ofHours(2))) {
      rig.advance(step);
    }

    String failing = endpoint("failed", "");
    receiver.answers(500);
    send("failed");
    rig.advance(Duration.ofSeconds(12));
    rig.advance(Duration.ofHours(9));

    receiver.does(Behaviour.raw("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nthanks"));
    act(
        endpoint("delivered", ",'captureResponseBody':true,'bodyFormat':'data'"),
        "rotate-secret",
        "");
    acme.post(
            "/events",
            "{\"id\":\"delivered\",\"type\":\"delivered\",\"resource\":{\"type\":\"a\",\"id\":\"é\"},\"data\":{ \"n\": 10.50, \"long\": \""
                + "é".repeat(400)
                + "\" }}")
        .ok();
    rig.settle();
    rig.finishJob(
        job(
            act(
                failing,
                "replay",
                "{\"since\":\"2099-01-01T00:00:00Z\",\"until\":\"" + START + "\"}")));
  }

  /** An event that waited in the ingest queue is replayed to an endpoint, which then changes. */
  private void changedEndpoint() {
    Instant second = rig.clock.instant().truncatedTo(ChronoUnit.SECONDS).minusSeconds(2);
    var message = new SQSEvent.SQSMessage();
    message.setMessageId("changed");
    message.setAttributes(Map.of("SentTimestamp", "" + second.plusSeconds(1).toEpochMilli()));
    message.setBody(
        "{\"projectId\":\"acme\",\"type\":\"changed\",\"occurredAt\":\""
            + second
            + "\",\"data\":{}}");
    var batch = new SQSEvent();
    batch.setRecords(List.of(message));
    rig.handlers.ingest().handleRequest(batch, Invocation.start());
    rig.settle();

    String endpoint = endpoint("changed", "");
    rig.finishJob(job(act(endpoint, "replay", PERIOD)));
    Json change =
        Json.object()
            .put("url", receiver.url("127.0.0.1", "/moved"))
            .put("eventTypes", List.of("moved/*"))
            .put("headers", Json.object().put("X-Name", "moved"));
    rig.admin
        .call(
            "PATCH", acme.path("/webhook-endpoints/" + endpoint), change.toString().getBytes(UTF_8))
        .ok();
  }

  private void access() {
    acme.post("/members", Json.object().put("subject", "auth0|42")).ok();
    fact(
        "apiKey",
        rig.admin.post("/api-keys", "{\"name\":\"One\",\"projectId\":\"acme\"}").ok().text("key"));
    rig.admin.post("/api-keys", "{\"name\":\"All\",\"allProjects\":true}").ok();
    String request = "{\"name\":\"Plain\",\"url\":\"https://receiver.test/\"}";
    Answer plain = acme.with("Idempotency-Key", "plain").post("/webhook-endpoints", request).ok();
    act(plain.text("id"), "disable", "");
    fact("request", request);
    fact("reply", plain.body());
  }

  private void operations() {
    rig.admin
        .post(
            "/projects",
            json(
                "{'id':'saas','name':'SaaS','metadata':{'plan':'pro'},'alertEmail':'ops@saas.test'}"))
        .ok();
    rig.admin
        .post(
            "/api-keys",
            json(
                "{'name':'Reads','projectId':'saas','scopes':['read'],'expiresAt':'2200-01-01T00:00:00Z'}"))
        .ok();
    saas.post("/members", json("{'subject':'viewer','role':'viewer'}")).ok();
    saas.post("/portal-links/revoke", "").ok();
    rig.anyone
        .as(rig.admin.post("/developer-tokens", json("{'subject':'viewer'}")).ok().text("token"))
        .post("/logout", "")
        .ok();
    Calls.send(rig.admin, "PUT", "/portal", json("{'name':'SaaS','origins':['https://saas.test']}"))
        .ok();
    Calls.send(
            rig.admin, "PUT", "/event-types/a", json("{'schema':{'type':'object'},'example':{}}"))
        .ok();
    Hook muted =
        Hook.create(
            saas, receiver, "alias", "own", "muted", true, "metadata", Json.object().put("a", "b"));
    MailStore mails = rig.bean(MailStore.class);
    var project = new ProjectId("saas");
    mails.atMostHourly(
        rig.bean(ProjectStore.class).find(project).orElseThrow(), "digest", true, () -> {});
    mails.add(project, EndpointId.parse(muted.id()).orElseThrow());
    muted.withKey("next").post("rotate-secret", json("{'activateAfterSeconds':2592000}")).ok();
    muted.post("test", json("{'type':'a'}")).ok();
    rig.settle();
    saas.post("/jobs/" + muted.post("recover", PERIOD).text("id") + "/cancel", "").ok();
  }

  private void throughTheSvixApi() {
    var svix = new SvixApi(rig.admin);
    svix.post("/event-type", "{'name':'old','archived':true,'schemas':{'1':{},'2':{}}}").ok();
    svix.post("/app", "{'name':'Moved','uid':'first','importedId':'app_1'}").ok();
    svix.send("PATCH", "/app/first", "{'uid':'second'}").ok();
    svix.post(
            "/app/second/endpoint",
            "{'url':'%s','importedId':'ep_1','channels':['eu'],'description':' '}"
                .formatted(receiver.url()))
        .ok();
    svix.post("/app/second/endpoint/ep_1/secret/rotate", "").ok();
    svix.post(
            "/app/second/msg", "{'eventType':'a','eventId':'own','channels':['eu'],'payload':[1]}")
        .ok();
    rig.settle();
    svix.send("PATCH", "/app/second/endpoint/ep_1", "{'disabled':true}").ok();
    svix.as(svix.post("/auth/app-portal-access/second", "").ok().text("token"))
        .post("/auth/logout", "")
        .ok();
    Stream.of(
            "/event-type/old",
            "/app/second",
            "/app/app_1/endpoint/ep_1",
            "/app/first/endpoint/ep_1/secret",
            "/app/first/msg/own")
        .map(SvixApi.ROOT::concat)
        .forEach(paths::add);
  }

  /** The head of an ordering group is ready to be pulled, and the second delivery waits for it. */
  private Hook otherKinds() {
    Tenant own = rig.tenant();
    Hook pulled =
        Hook.pulled(
            own,
            "ordering",
            "resource",
            "filter",
            new Json.Raw(json("{'type':['a']}")),
            "template",
            "{{id}}",
            "signatureScheme",
            "body");
    Hook.create(
        own,
        receiver,
        "muted",
        true,
        "tls",
        Json.object().put("trustedCa", Authority.ROOT.pem()),
        "oauth2",
        Json.object()
            .put("tokenUrl", "https://issuer.test/")
            .put("clientId", "a")
            .put("clientSecret", "b"));
    Stream.of("first", "second")
        .forEach(
            id ->
                own.post(
                        "/events",
                        Tenant.event(id, "a")
                            .put("resource", Json.object().put("type", "a").put("id", "b")))
                    .ok());
    rig.settle();
    rig.bean(BlockingDeliveries.class)
        .add(
            new ProjectId(own.id()),
            DeliveryId.parse(pulled.deliveryOf("first").text("id")).orElseThrow());
    fact("pull", own.path(pulled.path()));
    fact("pullToken", pulled.created().text("pullToken"));
    Stream.of("/webhook-endpoints", "/webhook-deliveries").map(own::path).forEach(paths::add);
    return pulled;
  }

  private void removalsUnderWay() {
    new SvixApi(rig.admin)
        .post("/app/saas/msg", "{'eventType':'a','payload':{},'payloadRetentionHours':1}")
        .ok();
    Hook.create(saas, receiver).delete().ok();
    saas.call("DELETE", "/events/" + saas.publish().text("id")).ok();
    saas.post(
            "/events",
            Tenant.event("personal", "a")
                .put("resource", Json.object().put("type", "user").put("id", "a-person")))
        .ok();
    saas.post("/erasures", json("{'resourceId':'a-person'}")).ok();
  }

  private void waitingWork() {
    receiver.answers(500);
    endpoint("suspended", ",'circuitBreaker':true");
    send("suspended");
    endpoint("waiting", "");
    send("waiting");
    rig.advance(Duration.ofSeconds(12));
    rig.advance(Duration.ofMinutes(30));
    act(endpoint("paused", ""), "pause", "");
    publish("suspended", "probed");
    send("paused");

    // Time moves until the probe of the suspended endpoint is queued, and no further.
    for (int minutes = 0;
        rig.queues.messages().stream()
            .noneMatch(message -> message.body().contains("\"probe\":true"));
        minutes += 5) {
      assertThat(minutes).isLessThan(200);
      rig.clock.advance(Duration.ofMinutes(5));
      rig.sweep();
      take(message ->
              message.body().contains("\"job\"")
                  && !message.visibleAt().isAfter(rig.clock.instant()))
          .forEach(message -> rig.deliver(List.of(message), Invocation.start()));
    }
  }

  private void workUnderWay() {
    var probes = List.copyOf(rig.queues.messages());
    rig.queues.messages().clear();

    endpoint("slow", ",'circuitBreaker':true");
    receiver.does(
        ((Behaviour) (request, socket) -> rig.clock.advance(Duration.ofSeconds(6)))
            .then(Behaviour.status(500)));
    // The failed delete leaves the sender's permit behind.
    rig.aws.fail(DeleteItemRequest.class::isInstance);
    send("slow");
    rig.aws.reset();

    receiver.answers(204);
    endpoint("limited", ",'rateLimitPerSecond':1");
    send("limited");
    publish("limited", "over-the-limit");
    rig.settle();

    endpoint("leased", "");
    receiver.does(
        ((Behaviour) (request, socket) -> rig.aws.fail(call -> true)).then(Behaviour.status(204)));
    publish("leased", "leased");
    rig.fanOut();
    rig.deliver(take(message -> message.body().contains("\"leased\"")), Invocation.start());
    rig.aws.reset();

    endpoint("pending", "");
    publish("pending", "pending");
    Tenant wide = rig.tenant();
    IntStream.range(0, 2).forEach(i -> wide.endpoint("https://wide.test/"));
    IntStream.range(0, 3).forEach(i -> Hook.create(wide, receiver).act("disable"));
    wide.publish();
    fact("wide", wide.id());
    Tenant erased = rig.tenant();
    erased.publish();
    rig.fanOut();
    erased.call("DELETE", "").ok();
    fact("erased", erased.id());

    publish("pending", "not-fanned-out");
    paths.add("/repairs/" + rig.admin.post("/repairs", PERIOD).ok().text("id"));
    job(act(endpointOf("failed"), "recover", PERIOD));
    job(act(endpointOf("delivered"), "replay", "{\"eventIds\":[\"delivered\"]}"));
    rig.bean(Jobs.class).repairLater(new ProjectId("acme"), Period.at(rig.clock.instant()));
    rig.bean(Checkpoints.class).recordPendingUpgrade();
    var unused = rig.bean(Jobs.class).start(null, new Task.Upgrade());
    rig.queues.messages().addAll(probes);
  }

  private void outbox() {
    putInOutbox("rejected", "{}");
    rig.handlers.outbox().handleRequest(new DynamodbEvent(), Invocation.start());
    putInOutbox("outbox", "{\"type\":\"pending\",\"data\":{}}");
  }

  private void recordReplies() {
    Stream.of(
            "",
            "/members",
            "/webhook-endpoints",
            "/events",
            "/events/delivered",
            "/webhook-deliveries",
            "/webhook-deliveries?status=failed",
            "/webhook-deliveries?status=pending")
        .map(acme::path)
        .forEach(paths::add);
    for (Answer delivery : acme.deliveries()) {
      paths.add(acme.path("/webhook-deliveries/" + delivery.text("id") + "/attempts"));
    }
    paths.forEach(
        path -> entries.add(Map.of("path", path, "reply", rig.admin.get(path).ok().body())));
    fact("now", rig.clock.instant().toString());
  }

  private void recordStorage() {
    for (String table : Export.TABLES) {
      rig.rows(table).forEach(row -> entries.add(Map.of("table", table, "row", Export.json(row))));
    }
    for (String queue : List.of("FRESH", "SLOW", "JOBS")) {
      rig.queues.messages().stream()
          .filter(message -> message.queueUrl().equals(rig.storage.output(queue + "_QUEUE")))
          .forEach(
              message ->
                  entries.add(
                      Map.of(
                          "queue",
                          queue,
                          "body",
                          message.body(),
                          "visibleAt",
                          message.visibleAt().toString())));
    }
    var keys = rig.rows("CONTROL").stream().filter(Export::isDataKey).findAny().orElseThrow();
    fact("dataKey", unwrapped(keys.get("sealed").b()));
    fact(
        "formerKey",
        unwrapped(
            SdkBytes.fromByteArray(
                Base64.getDecoder().decode(keys.get("formerKeys").l().get(0).s()))));
  }

  private String unwrapped(SdkBytes key) {
    return Base64.getEncoder()
        .encodeToString(
            rig.bean(KmsClient.class)
                .decrypt(
                    decrypt -> decrypt.ciphertextBlob(key).encryptionContext(Export.KMS_CONTEXT))
                .plaintext()
                .asByteArray());
  }

  /** The endpoint subscribes to the event type that has its name. */
  private String endpoint(String name, String options) {
    String body =
        "{'name':'%s','url':'%s','eventTypes':['%1$s'],'headers':{'X-Name':'%1$s'}%s}"
            .formatted(name, receiver.url(), options);
    Answer created =
        acme.with("Idempotency-Key", name).post("/webhook-endpoints", body.replace('\'', '"')).ok();
    fact("secret of " + name, created.text("signingSecret"));
    return created.text("id");
  }

  private String endpointOf(String event) {
    return acme.all("/webhook-deliveries?eventId=" + event).get(0).text("endpointId");
  }

  private Answer act(String endpoint, String action, String body) {
    return acme.with("Idempotency-Key", endpoint)
        .post("/webhook-endpoints/" + endpoint + "/" + action, body)
        .ok();
  }

  private String job(Answer job) {
    paths.add(acme.path("/jobs/" + job.text("id")));
    return paths.get(paths.size() - 1);
  }

  private void publish(String type, String id) {
    acme.post("/events", Json.object().put("id", id).put("type", type).put("data", Json.object()))
        .ok();
  }

  private void send(String type) {
    publish(type, type);
    rig.settle();
  }

  private List<MovedQueues.Queued> take(Predicate<MovedQueues.Queued> which) {
    List<MovedQueues.Queued> taken = rig.queues.messages().stream().filter(which).toList();
    rig.queues.messages().removeAll(taken);
    return taken;
  }

  private void putInOutbox(String id, String body) {
    rig.dynamo.putItem(
        put ->
            put.tableName(rig.storage.output("OUTBOX_TABLE"))
                .item(Map.of("projectId", fromS("acme"), "id", fromS(id), "body", fromS(body))));
  }

  private void fact(String name, String value) {
    entries.add(Map.of("fact", name, "value", value));
  }
}
