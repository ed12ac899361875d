package postrider.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import postrider.dev.emulator.Emulator;
import postrider.dev.run.Invocation;
import postrider.runtime.Parallel;
import postrider.testing.TestEmulator;
import postrider.testing.Unchecked;

/** Simulates Lambda's runtime API for one process of AWS's runtime interface client. */
final class RuntimeApi implements AutoCloseable {
  /** Milliseconds from the process's start until it asked for an event, and until it answered. */
  record Timing(long ready, long answered, String answer) {}

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final BlockingQueue<Timing> answers = new LinkedBlockingQueue<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Parallel.daemons("runtime"));
  private final Process process;
  private final long start;
  private volatile long ready;

  /** The JVM gets the options of Lambda's java21 runtime at 512 MB that affect the measurement. */
  RuntimeApi(String classPath, String handler, Map<String, String> variables) throws IOException {
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx435m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens",
                "java.base/java.util=ALL-UNNAMED",
                "-cp",
                "target/lambda-runtime/*:" + classPath,
                "com.amazonaws.services.lambda.runtime.api.client.AWSLambda",
                handler)
            .redirectErrorStream(true)
            .redirectOutput(new File("target/" + handler + ".log"));
    builder.environment().clear();
    builder.environment().putAll(variables);
    builder
        .environment()
        .putAll(
            Map.of(
                "AWS_LAMBDA_RUNTIME_API",
                "127.0.0.1:" + server.getAddress().getPort(),
                "AWS_REGION",
                Emulator.REGION.id(),
                "AWS_ACCESS_KEY_ID",
                "test",
                "AWS_SECRET_ACCESS_KEY",
                "test",
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "AWS_ENDPOINT_URL",
                TestEmulator.get().endpoint().toString()));
    start = System.nanoTime();
    process = builder.start();
    var unused =
        process
            .onExit()
            .thenRun(() -> answers.add(new Timing(0, 0, "error: see target/" + handler + ".log")));
  }

  Timing invoke(String event) throws InterruptedException {
    events.add(event);
    return requireNonNull(answers.poll(2, TimeUnit.MINUTES), "no answer");
  }

  long peakMegabytes() throws IOException {
    return Long.parseLong(
            Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                .replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
        / 1024;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      if (path.endsWith("/next")) {
        ready = elapsed();
        byte[] event = Unchecked.get(events::take).getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange
            .getResponseHeaders()
            .add("Lambda-Runtime-Aws-Request-Id", UUID.randomUUID().toString());
        exchange
            .getResponseHeaders()
            .add(
                "Lambda-Runtime-Deadline-Ms",
                "" + Instant.now().plus(Invocation.TIMEOUT).toEpochMilli());
        exchange.sendResponseHeaders(200, event.length);
        exchange.getResponseBody().write(event);
      } else {
        String answer = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        answers.add(
            new Timing(ready, elapsed(), path.endsWith("/response") ? answer : "error " + answer));
        exchange.sendResponseHeaders(202, -1);
      }
    }
  }

  private long elapsed() {
    return Duration.ofNanos(System.nanoTime() - start).toMillis();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    threads.shutdownNow();
    server.stop(0);
  }
}
