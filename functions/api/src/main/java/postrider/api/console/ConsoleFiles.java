package postrider.api.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import postrider.core.Bytes;
import postrider.core.settings.Settings;

/**
 * The files that {@code console/files.properties} lists. A request's path is only ever a key into
 * them, so nothing else on the class path can be asked for.
 */
@Singleton
final class ConsoleFiles {
  record File(String type, String text) {}

  private static final Map<String, String> TYPES =
      Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  private final Map<String, File> files = new TreeMap<>();
  private final String version;
  private final File page;

  ConsoleFiles(Settings settings) throws IOException {
    var list = new Properties();
    list.load(new StringReader(read("console/files.properties")));
    for (String name : list.stringPropertyNames()) {
      String source = list.getProperty(name);
      files.put(
          name,
          new File(
              requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1)), name),
              read(source.isEmpty() ? "console/" + name : source)));
    }
    version = Bytes.hash(files.toString()).substring(0, 16);
    page =
        new File(
            "text/html",
            read("console/index.html")
                .replace("{files}", "/console/" + version)
                // Letters, digits and hyphens, so it needs no escaping.
                .replace("{headerPrefix}", settings.headerPrefix()));
  }

  File page() {
    return page;
  }

  Optional<File> find(String version, String name) {
    return Optional.ofNullable(this.version.equals(version) ? files.get(name) : null);
  }

  private static String read(String resource) throws IOException {
    try (InputStream in = ConsoleFiles.class.getResourceAsStream("/" + resource)) {
      return new String(requireNonNull(in, resource).readAllBytes(), UTF_8);
    }
  }
}
