package postrider.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.svix.Svix;
import com.svix.SvixOptions;
import com.svix.Webhook;
import com.svix.api.MessageListOptions;
import com.svix.models.ApplicationIn;
import com.svix.models.EmptyResponse;
import com.svix.models.EndpointIn;
import com.svix.models.EndpointSecretRotateIn;
import com.svix.models.MessageIn;
import com.svix.models.MessageOut;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.dev.Home;
import postrider.testing.LiveRig;
import postrider.testing.Program;
import postrider.testing.Receiver;
import postrider.testing.Soon;
import postrider.testing.SvixPython;

/** Each library creates, sends, verifies at a receiver, lists, pages, resends and rotates. */
class SdksTest {
  @AutoClose static final LiveRig rig = new LiveRig("MODE", "local");
  @TempDir Path folder;

  private static void assertTourPasses(Path folder, String command) throws Exception {
    var variables =
        Map.of(
            "SVIX_SERVER_URL",
            rig.admin.url().toString(),
            "SVIX_AUTH_TOKEN",
            rig.storage.adminKey());
    assertThat(Program.start(folder, variables, List.of("sh", "-ec", command)).finish().output())
        .endsWith("The tour is over.\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.99.1", "2.8.0"})
  void theNodeLibraryCompletesTheTour(String version) throws Exception {
    Program.find("npm");
    Files.copy(Home.file("tests/svix/programs/tour.mjs"), folder.resolve("tour.mjs"));
    assertTourPasses(
        folder,
        "npm install --prefix . --ignore-scripts --no-audit svix@%s; node tour.mjs %1$s"
            .formatted(version));
  }

  @Test
  void thePythonLibraryCompletesTheTour() throws Exception {
    SvixPython.run("tour.py", rig.admin.url(), rig.storage.adminKey(), "");
  }

  @Test
  void theGoLibraryCompletesTheTour() throws Exception {
    Program.find("go");
    assertTourPasses(Home.file("tests/svix/programs/go"), "go run .");
  }

  @Test
  void theJavaLibraryCompletesTheTour() throws Exception {
    var options = new SvixOptions();
    options.setServerUrl(rig.admin.url().toString());
    var svix = new Svix(rig.storage.adminKey(), options);
    try (var receiver = Receiver.tls()) {
      String app =
          svix.getApplication().getOrCreate(new ApplicationIn().name("Java").uid("java")).getId();
      String endpoint =
          svix.getEndpoint()
              .create(
                  app,
                  new EndpointIn().url(URI.create(receiver.url())).filterTypes(Set.of("user.made")))
              .getId();
      String key = svix.getEndpoint().getSecret(app, endpoint).getKey();
      var sent = new ArrayList<String>();
      for (String type : List.of("user.gone", "user.gone", "user.made")) {
        sent.add(
            svix.getMessage()
                .create(app, new MessageIn().eventType(type).payload("{ \"name\": \"Zoë\" }"))
                .getId());
      }
      String message = sent.get(2);
      assertReceived(receiver.awaitRequests(1).get(0), message, key);

      var two = new MessageListOptions();
      two.setLimit(2L);
      var first = svix.getMessage().list(app, two);
      two.setIterator(first.getIterator());
      var rest = svix.getMessage().list(app, two);
      assertThat(List.of(first.getDone(), rest.getDone())).containsExactly(false, true);
      assertThat(
              Stream.concat(first.getData().stream(), rest.getData().stream())
                  .map(MessageOut::getId))
          .containsExactlyInAnyOrderElementsOf(sent);

      Soon.holds(() -> !svix.getMessageAttempt().listByMsg(app, message).getData().isEmpty());
      svix.getEndpoint().rotateSecret(app, endpoint, new EndpointSecretRotateIn());
      String next = svix.getEndpoint().getSecret(app, endpoint).getKey();
      assertThat(next).isNotEqualTo(key);
      // The library's own method makes no request: its HTTP client refuses a POST without a body.
      assertThatThrownBy(() -> svix.getMessageAttempt().resend(app, message, endpoint))
          .hasMessageContaining("must have a request body");
      var resend =
          svix.getHttpClient()
              .newUrlBuilder()
              .encodedPath(
                  "/api/v1/app/%s/msg/%s/endpoint/%s/resend".formatted(app, message, endpoint));
      svix.getHttpClient()
          .executeRequest("POST", resend.build(), null, Map.of(), EmptyResponse.class);
      assertReceived(receiver.awaitRequests(2).get(1), message, key, next);
    }
  }

  private static void assertReceived(Receiver.Request request, String id, String... secrets)
      throws Exception {
    var headers =
        Stream.of("svix-id", "svix-timestamp", "svix-signature")
            .collect(Collectors.toMap(name -> name, name -> List.of(request.header(name))));
    for (String secret : secrets) {
      new Webhook(secret).verify(request.body(), headers);
    }
    assertThat(request.body()).isEqualTo("{ \"name\": \"Zoë\" }");
    assertThat(request.header("svix-id")).isEqualTo(id);
  }
}
