package postrider.dev.run;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import postrider.dev.Home;
import postrider.dev.emulator.Templates;
import postrider.runtime.settings.Settings;

/** How Lambda feeds a queue to its function: as {@code template.yaml} has it, with its defaults. */
record Mapping(String output, int batchSize, int concurrency) {
  static List<Mapping> all(Settings settings) {
    Object template = Templates.parse(template());
    return values(at(template, "Resources"))
        .flatMap(resource -> values(at(resource, "Properties", "Events")))
        .filter(event -> "SQS".equals(at(event, "Type")))
        .map(event -> of(at(event, "Properties"), at(template, "Parameters"), settings))
        .toList();
  }

  private static Mapping of(Object source, Object parameters, Settings settings) {
    String output = ((List<?>) at(source, "Queue", "Fn::GetAtt")).get(1).toString();
    String parameter = (String) at(source, "ScalingConfig", "MaximumConcurrency", "Ref");
    return new Mapping(
        output.replaceFirst("Outputs\\.(.*)QueueArn", "$1_QUEUE").toUpperCase(Locale.ROOT),
        (Integer) at(source, "BatchSize"),
        // The two sender limits come from the settings, because the tenant limits follow from them.
        switch (parameter) {
          case "SenderConcurrency" -> settings.senders();
          case "SlowSenderConcurrency" -> settings.slowSenders();
          default -> (Integer) at(parameters, parameter, "Default");
        });
  }

  /** An empty map if there is nothing at the path. */
  private static Object at(Object node, String... path) {
    for (String name : path) {
      node = requireNonNullElse(((Map<?, ?>) node).get(name), Map.of());
    }
    return node;
  }

  private static Stream<?> values(Object map) {
    return ((Map<?, ?>) map).values().stream();
  }

  private static String template() {
    try {
      return Files.readString(Home.file("template.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
