package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.client.Api;
import postrider.runtime.settings.Variables;
import postrider.testing.Hook;
import postrider.testing.Logo;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** The commands of a team that runs Postrider for its customers. */
class OperatingCommandsTest {
  @AutoClose final Rig rig = Rig.start("FAILING_AFTER", "1ms", "RETRY_SCHEDULE", "1s,1s");
  @AutoClose final Receiver receiver = Receiver.tls();
  @TempDir Path folder;
  String key = rig.storage.adminKey();

  /**
   * Splits the arguments at spaces, asserts the exit code, and returns all that the command
   * printed.
   */
  private String assertExits(int exitCode, String arguments) {
    var out = new ByteArrayOutputStream();
    var variables =
        new Variables(Map.of("POSTRIDER_URL", rig.admin.url().toString(), "POSTRIDER_KEY", key));
    assertThat(
            Main.run(
                new Terminal(variables, InputStream.nullInputStream(), out, out),
                arguments.split(" ", -1)))
        .as(() -> out.toString(UTF_8))
        .isEqualTo(exitCode);
    return out.toString(UTF_8).strip();
  }

  private String run(String arguments) {
    return assertExits(0, arguments);
  }

  private Hook hook() {
    run("projects create Acme --id acme");
    return Hook.create(new Tenant(rig.admin, "acme"), receiver, "alias", "billing");
  }

  @Test
  void aBackendsKeyOnboardsATenant() {
    String backend =
        run("keys create Backend --all-projects --scopes publish,provision --expires 90d");
    assertThat(run("keys list")).containsPattern("Backend +publish,provision +true +20");
    assertThat(assertExits(2, "keys create Both --all-projects -p acme")).contains("not both");
    key = backend;

    assertThat(run("projects create Müller --id m --metadata plan=pro --alert-email a@m.test"))
        .isEqualTo("m");
    assertThat(run("projects change --name Mueller --alert-email= --json"))
        .contains("\"name\":\"Mueller\",\"metadata\":{\"plan\":\"pro\"},\"alertEmail\":null");
    assertThat(run("projects list MUEL").lines()).hasSize(2);
    run("members add ann?x --role viewer");
    assertThat(run("members list")).containsPattern("ann\\?x +viewer");
    run("members remove ann?x");
    assertThat(run("members list")).isEqualTo("There are none.");
    Api portalUser = rig.anyone.as(run("portal link ann --role viewer").split("#token=", -1)[1]);
    assertThat(portalUser.get("/projects/m").status()).isEqualTo(200);
    run("portal revoke");
    assertThat(portalUser.get("/projects/m").status()).isEqualTo(401);

    key = rig.storage.adminKey();
    run("keys delete " + rig.admin.get("/api-keys").items().get(0).text("id"));
    assertThat(rig.anyone.as(backend).get("/projects").status()).isEqualTo(401);
  }

  @Test
  void aReadKeyFindsWhoIsFailingAndChangesNothing() {
    Hook hook = hook();
    receiver.answers(500);
    hook.tenant().publish();
    IntStream.range(0, 3).forEach(i -> rig.advance(Duration.ofSeconds(2)));
    key = run("keys create Support --all-projects --scopes read");

    assertThat(run("endpoints failing")).containsPattern("acme +" + hook.id() + ".*http_status");
    assertThat(run("endpoints list")).containsPattern("billing .*failing");
    assertThat(run("stats billing --since 1h")).containsPattern("In all +0 +1 +0$");
    assertThat(run("stats --json")).startsWith("{\"delivered\":0,\"failed\":1,\"pending\":0,");
    assertThat(run("deliveries --type invoice.paid --since 1h --endpoint billing"))
        .contains("failed");
    assertThat(run("deliveries --until 1h")).isEqualTo("No deliveries match.");
    assertThat(assertExits(3, "endpoints delete billing")).contains("'manage'");
  }

  @Test
  void anEndpointIsMutedRotatedAndDeletedAndItsEventErased() {
    Hook hook = hook();
    run("endpoints mute billing");
    hook.tenant().publish();
    run("endpoints unmute billing");
    run("endpoints change billing --alias new");
    run("endpoints rotate new --activate-after 60");
    String secret = run("endpoints rotate new");
    assertThat(run("endpoints activate new")).contains(secret.substring(0, 12));
    String event = run("endpoints test new");
    rig.settle();
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> request.isSignedWith(secret));

    String job = hook.post("recover", "{\"since\":\"2020-01-01T00:00:00Z\"}").text("id");
    assertThat(run("jobs cancel " + job)).startsWith("Cancelled");
    assertThat(assertExits(2, "endpoints delete ..")).contains("dots alone");
    // API Gateway would cut each path at the question mark, and so name something that exists.
    for (String command :
        List.of(
            "endpoints delete new?x",
            "erase event " + event + "?x",
            "retry " + hook.tenant().delivery().text("id") + "?x",
            "recover new?x --since 1h")) {
      assertThat(assertExits(2, command)).contains("cannot hold a '?'");
    }
    run("endpoints delete new");
    run("erase event " + event);
    String erasure = run("erase resource ann").lines().findFirst().orElseThrow();
    assertThat(run("jobs list")).containsPattern(erasure + " +erasure +running");
    assertThat(run("deliveries")).contains("(deleted)");
    assertThat(hook.tenant().get("/events/" + event).text("erased")).isEqualTo("true");
  }

  @Test
  void theCatalogAndThePortalComeFromFiles() throws IOException {
    run(
        "types put orders/paid "
            + Files.writeString(
                folder.resolve("a.json"), "\uFEFF{\r\n\"description\":\"Paid\"}\r\n"));
    Path document = Files.writeString(folder.resolve("all.json"), run("types export"));
    run("types delete orders/paid");
    assertThat(run("types import " + document)).isEqualTo("Types imported: 1.");
    assertThat(run("types list")).containsPattern("orders/paid +false +Paid");
    assertThat(assertExits(1, "types import " + folder.resolve("absent"))).contains("Cannot use");
    assertThat(assertExits(2, "types import api.YAML")).contains("must be JSON");

    run(
        "portal change --name Acme --origins https://app.test --logo "
            + Files.write(folder.resolve("a.png"), Logo.png(0)));
    run("portal change --color #123 --name=");
    assertThat(run("portal show"))
        .isEqualTo(
            "{\"name\":null,\"color\":\"#112233\",\"logo\":\""
                + Logo.url(Logo.png(0))
                + "\",\"origins\":[\"https://app.test\"]}");
  }
}
