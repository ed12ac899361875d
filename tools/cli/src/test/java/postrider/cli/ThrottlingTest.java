package postrider.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.runtime.settings.Variables;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;

class ThrottlingTest {
  @AutoClose final Receiver gateway = Receiver.plain();

  @Test
  void aCommandWaitsOutTheGatewaysRefusalsOfARead() {
    gateway.does(
        Behaviour.status(429),
        Behaviour.status(503),
        json(200, "{\"items\":[],\"nextCursor\":null}"));
    assertThat(run("projects", "list")).isZero();
    assertThat(gateway.requests()).hasSize(3);
  }

  @Test
  void aWriteIsRepeatedOnlyIfItCannotHaveRun() {
    gateway.answers(429, 503, 201);
    assertThat(run("projects", "create", "Acme")).isEqualTo(4);
    assertThat(gateway.requests()).hasSize(2);
  }

  @Test
  void theApisOwnFailureIsReportedAtOnce() {
    gateway.does(json(500, "{\"detail\":\"It failed.\"}"));
    assertThat(run("projects", "list")).isEqualTo(4);
    assertThat(gateway.requests()).hasSize(1);
  }

  private static Behaviour json(int status, String body) {
    return Behaviour.raw(
        "HTTP/1.1 %d X\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(status, body.length(), body));
  }

  private int run(String... arguments) {
    var environment = new Variables(Map.of("POSTRIDER_URL", gateway.url(), "POSTRIDER_KEY", "key"));
    var output = new ByteArrayOutputStream();
    return Main.run(
        new Terminal(environment, InputStream.nullInputStream(), output, output), arguments);
  }
}
