package postrider.svix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.options.Signatures;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class ImportTest extends WithTwoServers {
  private static final String APP = "/app/app_1srOrx2ZWZBpBUvZwXKQmoEYga2";
  private static final String ENDPOINT = APP + "/endpoint/ep_1srOrx2ZWZBpBUvZwXKQmoEYga2";

  @BeforeEach
  void anAccount() {
    before
        .post(
            "/event-type",
            "{'name':'a.b','description':'Müller','schemas':{'1':{'type':'object'}}}")
        .ok();
    before.post("/event-type", "{'name':'old','description':'','archived':true}").ok();
    before
        .post(
            "/app",
            "{'name':'Acme','uid':'acme.com','importedId':'app_1srOrx2ZWZBpBUvZwXKQmoEYga2','metadata':{'k':'v'}}")
        .ok();
    before
        .post(
            APP + "/endpoint",
            "{'url':'"
                + receiver.url()
                + "','importedId':'ep_1srOrx2ZWZBpBUvZwXKQmoEYga2','uid':'own','description':'D','eventTypes':['a.b'],'channels':['eu'],'throttleRate':9,'metadata':{'m':'n'},'headers':{'X-A':'1'}}")
        .ok();
    before.post(APP + "/endpoint", "{'url':'https://off.test/','uid':'off','disabled':true}").ok();
  }

  private void assertTheSameOnBoth() {
    for (String path :
        List.of(
            "/event-type/a.b",
            "/event-type/old",
            APP,
            "/app/acme.com",
            ENDPOINT,
            ENDPOINT + "/secret",
            ENDPOINT + "/headers",
            "/app/acme.com/endpoint/own",
            APP + "/endpoint/off")) {
      assertThat(timeless(after.get(path))).isEqualTo(timeless(before.get(path).ok()));
    }
    assertThat(after.all(APP + "/endpoint?limit=9", "id")).hasSize(2);
  }

  private static String timeless(Answer answer) {
    return answer.body().replaceAll("\"\\w+At\":\"[^\"]+\"", "");
  }

  @Test
  void allIsCopiedAndOldIdsGoOnWorking() {
    String secret = before.get(ENDPOINT + "/secret").text("key");
    assertThat(assertImportExits(0))
        .contains("Event types: 2 imported", "Endpoints: 2 imported")
        .doesNotContain(secret.substring(6), token);
    assertTheSameOnBoth();
    assertThat(methods).containsOnly("GET");
    Stream.of("us", "eu")
        .forEach(
            channel ->
                after
                    .post(
                        APP + "/msg",
                        "{'eventType':'a.b','payload':{},'channels':['" + channel + "']}")
                    .ok());
    target.settle();
    assertThat(receiver.requests())
        .singleElement()
        .matches(
            request ->
                request.header("X-A").equals("1") && Signatures.verifies("svix", secret, request));
    assertThat(after.all("/app/acme.com/attempt/endpoint/own?limit=9", "endpointId"))
        .containsExactly("ep_1srOrx2ZWZBpBUvZwXKQmoEYga2");
  }

  @Test
  void aDryRunWritesNothing() {
    assertThat(assertImportExits(0, "--dry-run"))
        .contains("Applications: 1 to import", "Endpoints: 2 to import");
    assertThat(target.everything()).doesNotContain("acme", "a.b");
  }

  @Test
  void anImportWaitsOutA429() {
    var calls = new AtomicInteger();
    instead = path -> calls.incrementAndGet() % 3 == 0 ? null : reply(429, "{}");
    assertThat(assertImportExits(0)).contains("answered 429. Waiting 0 s.");
    assertTheSameOnBoth();
  }

  @Test
  void aRunThatStopsAtAnyCallIsFinishedByTheNext() {
    for (int good = 0; good < 12; good++) {
      var left = new AtomicInteger(good);
      instead = path -> left.getAndDecrement() > 0 ? null : reply(503, "{'detail':'Down'}");
      assertThat(assertImportExits(4)).contains("answered 503: Down");
    }
    instead = path -> null;
    assertThat(assertImportExits(0)).contains("Endpoints: 1 imported, 1 there already");
    assertTheSameOnBoth();
  }

  @Test
  void aSecondRunChangesNothingAndNamesWhatDiffers() {
    assertImportExits(0);
    assertImportExits(0);
    before.post(ENDPOINT + "/secret/rotate", "").ok();
    before
        .send(
            "PATCH",
            ENDPOINT,
            "{'uid':'new','disabled':true,'channels':['us'],'eventTypes':null,'url':'"
                + receiver.url()
                + "2'}")
        .ok();
    before.send("PUT", ENDPOINT + "/headers", "{'headers':{'X-A':'2'}}").ok();
    before.send("DELETE", APP + "/endpoint/off", "").ok();
    before.send("PATCH", APP, "{'uid':'renamed'}").ok();
    String stored = target.everything();
    assertThat(assertImportExits(1))
        .contains(
            "0 imported, 1 there already",
            "its uid differs",
            "exists only here",
            "in url, uid, eventTypes, channels, disabled, secret, headers.");
    assertThat(target.everything()).isEqualTo(stored);
  }

  @Test
  void theDefaultsForNewEndpointsNarrowNoImportedOne() {
    target.redeploy(
        Rig.strict(
            "ENDPOINT_DEFAULTS",
            Calls.json(
                "{'eventTypes':['x'],'channels':['y'],'muted':true,'rateLimitPerSecond':1,'headers':{'Z':'1'}}")));
    assertImportExits(0);
    assertTheSameOnBoth();
  }

  @Test
  void aUserAndPasswordInAUrlBecomeAHeader() {
    String listed =
        before
            .get(APP + "/endpoint")
            .body()
            .replace(receiver.url(), receiver.url().replace("//", "//ann:p%40ss+@") + "#top");
    instead = path -> path.endsWith(APP + "/endpoint") ? reply(200, listed) : null;
    assertImportExits(0);
    assertImportExits(0);
    after.post(APP + "/msg", "{'eventType':'a.b','payload':{},'channels':['eu']}").ok();
    target.settle();
    assertThat(receiver.requests().get(0).header("Authorization"))
        .isEqualTo("Basic " + Base64.getEncoder().encodeToString("ann:p@ss+".getBytes(UTF_8)));
  }

  @Test
  void aProjectThatHasTheUidLearnsItsOldId() {
    target
        .admin
        .post("/projects", Calls.json("{'id':'acme.com','name':'Acme','metadata':{'k':'v'}}"))
        .ok();
    assertImportExits(0);
    assertTheSameOnBoth();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "transformation|200|{'enabled':true,'code':'x'}|has a transformation|true",
        "transformation|403|{}|transformation cannot be read|true",
        "ca|200|{'cert':'pem'}|its CA|false",
        "ca|403|{}|its CA|false",
        "oauth-config|200|{'enabled':true}|oauth settings|false",
        "mtls-config|403|{}|mtls settings|false",
        "secret|200|{'key':'whpk_abc'}|asymmetric|true",
        "headers|200|{'headers':{},'sensitive':['Authorization']}|'Authorization' cannot be read|false",
        "headers|200|{'headers':{'Host':'a'},'sensitive':[]}|'Host' cannot be set|false"
      })
  void whatCannotBeCarriedOverIsListedAndItsEndpointIsSentNothing(
      String part, int status, String body, String cause, String muted) {
    instead = path -> path.endsWith(ENDPOINT + "/" + part) ? reply(status, body) : null;
    assertThat(assertImportExits(1))
        .containsSubsequence("Not carried over:", "Application acme.com, endpoint ep_1sr", cause);
    assertThat(after.get(ENDPOINT).text("disabled")).isEqualTo(muted);
    assertThat(received()).isEmpty();
    assertThat(new Tenant(target.admin, "acme.com").all("/webhook-deliveries?status=pending"))
        .hasSize(muted.equals("true") ? 0 : 1);
  }

  /** Sends a message, and returns all that the receiver has got by then. */
  private List<Receiver.Request> received() {
    after.post(APP + "/msg", "{'eventType':'a.b','payload':{},'channels':['eu']}").ok();
    target.advance(Duration.ofSeconds(5));
    return receiver.requests();
  }

  @Test
  void anEndpointThatLacksAHeaderWaitsUntilItIsResumedEvenIfItIsEnabled() {
    String header = "{'headers':{'authorization':'a'}}";
    before.send("PATCH", ENDPOINT + "/headers", header).ok();
    before.send("PATCH", ENDPOINT, "{'disabled':true}").ok();
    assertThat(assertImportExits(1))
        .contains("'authorization' cannot be read, so it is imported paused");
    List.of(before, after).forEach(api -> api.send("PATCH", ENDPOINT, "{'disabled':false}").ok());
    assertThat(received()).isEmpty();
    after.send("PATCH", ENDPOINT + "/headers", header).ok();
    assertThat(assertImportExits(0))
        .doesNotContain("Not carried over")
        .containsSubsequence("Still paused", "(own)");
    target.admin.post("/projects/acme.com/webhook-endpoints/own/resume", "").ok();

    assertThat(received())
        .map(request -> request.header("Authorization"))
        .containsExactly("a", "a");
    assertThat(assertImportExits(0)).doesNotContain("paused");
  }

  @Test
  void aWrongServerOrTokenIsNamed() {
    instead = path -> reply(200, "{}");
    assertThat(assertImportExits(1)).contains("does not answer as the Svix API");
    instead = path -> null;
    token = "wrong";
    assertThat(assertImportExits(3)).contains("answered 401");
    token = "";
    assertThat(assertImportExits(2)).contains("SVIX_AUTH_TOKEN");
  }
}
