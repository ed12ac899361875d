package postrider.testing;

import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.localstack.LocalStackContainer;
import org.testcontainers.utility.DockerImageName;
import postrider.client.Api;
import postrider.dev.Home;
import postrider.dev.emulator.Cache;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.MiniStack;
import postrider.runtime.settings.Variables;

/** LocalStack with its default providers, for {@code -Plocalstack}. */
final class LocalStack {
  /** Later images require a LocalStack account token. */
  private static final String IMAGE = "localstack/localstack:4.14.0";

  private static final PortBinding LOOPBACK =
      new PortBinding(Ports.Binding.bindIp("127.0.0.1"), ExposedPort.tcp(4566));

  /** The process runs until its input closes, so this reference keeps it from being collected. */
  private static Process process;

  private LocalStack() {}

  /** Uses the LocalStack at {@code AWS_ENDPOINT_URL}, or starts one that stops with this JVM. */
  static Emulator findOrStart() throws IOException {
    Optional<Emulator> running = Emulator.running(new Variables(System.getenv()));
    if (running.isPresent()) {
      return running.get();
    }
    if (DockerClientFactory.instance().isDockerAvailable()) {
      return inContainer();
    }
    // Maven tests several modules at once, and only one may install it.
    try (FileChannel unused = Cache.lock("localstack")) {
      return byScript();
    }
  }

  private static Emulator inContainer() {
    LocalStackContainer container =
        new LocalStackContainer(DockerImageName.parse(IMAGE))
            .withEnv("DISABLE_EVENTS", "1")
            // LocalStack accepts any credentials, so it is kept off the network. It gets no Docker
            // socket, which only its Lambda needs.
            .withCreateContainerCmdModifier(
                create -> create.getHostConfig().withPortBindings(LOOPBACK).withBinds())
            .withStartupTimeout(Duration.ofMinutes(3));
    container.start();
    return Emulator.at(container.getEndpoint().toString());
  }

  private static Emulator byScript() throws IOException {
    int port = MiniStack.freePort();
    Path log = Path.of("target/localstack.log");
    process =
        new ProcessBuilder(
                Home.file("tests/localstack/start.sh").toString(),
                "--port",
                Integer.toString(port),
                "--until-input-closes")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Emulator emulator = Emulator.at("http://127.0.0.1:" + port);
    // The first run installs LocalStack.
    await()
        .atMost(Duration.ofMinutes(20))
        .ignoreExceptions()
        .until(
            () ->
                !process.isAlive()
                    || new Api(emulator.endpoint()).get("/_localstack/health").status() == 200);
    if (!process.isAlive()) {
      throw new IllegalStateException("LocalStack did not start:\n" + Files.readString(log));
    }
    return emulator;
  }
}
