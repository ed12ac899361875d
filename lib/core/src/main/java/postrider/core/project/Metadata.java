package postrider.core.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Json;

/** Key-value strings that an owner attaches to a project or an endpoint. */
public record Metadata(Map<String, String> values) {
  public static final Metadata NONE = new Metadata(Map.of());
  private static final int MAX_BYTES = 4096;

  public static Metadata checked(Map<String, String> given) {
    int size = 0;
    for (var entry : given.entrySet()) {
      if (entry.getKey().isEmpty() || !Text.isUnicode(entry.getKey())) {
        throw Refusal.field("metadata", "has a name that is empty, or is not Unicode text.");
      }
      size += (entry.getKey() + entry.getValue()).getBytes(UTF_8).length;
    }
    if (size > MAX_BYTES) {
      throw Refusal.field(
          "metadata",
          "may have " + MAX_BYTES + " bytes in its names and values; it has " + size + ".");
    }
    return new Metadata(new TreeMap<>(given));
  }

  /** Null if there are none. */
  public @Nullable Json json() {
    return values.isEmpty() ? null : Json.of(values);
  }

  public @Nullable String text() {
    return Objects.toString(json(), null);
  }

  /** Leaves out the values, which can be personal. */
  @Override
  public String toString() {
    return "Metadata" + values.keySet();
  }
}
