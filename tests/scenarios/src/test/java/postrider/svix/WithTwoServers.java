package postrider.svix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import postrider.api.Calls;
import postrider.cli.Main;
import postrider.cli.Terminal;
import postrider.dev.run.Gateway;
import postrider.dev.run.Invocation;
import postrider.runtime.settings.Variables;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.SvixApi;

/** One Postrider plays Svix, behind a proxy that can answer instead of it. */
abstract class WithTwoServers {
  @AutoClose final Rig source = Rig.start();
  @AutoClose final Rig target = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final SvixApi before = new SvixApi(source.admin);
  final SvixApi after = new SvixApi(target.admin);
  final Set<String> methods = ConcurrentHashMap.newKeySet();

  /** Chooses the proxy's reply by a call's path. Null lets the source answer. */
  volatile Function<String, APIGatewayV2HTTPResponse> instead = path -> null;

  String token = source.storage.adminKey();

  @AutoClose
  private final Gateway proxy =
      new Gateway(
          event -> {
            methods.add(event.getRequestContext().getHttp().getMethod());
            return Objects.requireNonNullElseGet(
                instead.apply(event.getRawPath()),
                () -> source.handlers.api().handleRequest(event, Invocation.start()));
          });

  static APIGatewayV2HTTPResponse reply(int status, String body) {
    return APIGatewayV2HTTPResponse.builder()
        .withStatusCode(status)
        .withHeaders(Map.of("Content-Type", "application/json", "Retry-After", "0"))
        .withBody(Calls.json(body))
        .build();
  }

  /** Runs the import, asserts its exit code, and returns all that it printed. */
  String assertImportExits(int exitCode, String... options) {
    var out = new ByteArrayOutputStream();
    var variables =
        new Variables(
            Map.of(
                "POSTRIDER_URL",
                target.admin.url().toString(),
                "POSTRIDER_KEY",
                target.storage.adminKey(),
                "SVIX_SERVER_URL",
                proxy.url() + "/",
                "SVIX_AUTH_TOKEN",
                token));
    assertThat(
            Main.run(
                new Terminal(variables, InputStream.nullInputStream(), out, out),
                Stream.concat(Stream.of("import", "svix"), Stream.of(options))
                    .toArray(String[]::new)))
        .as(() -> out.toString(UTF_8))
        .isEqualTo(exitCode);
    return out.toString(UTF_8);
  }
}
