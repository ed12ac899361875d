package postrider.cli;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import postrider.core.json.Json;

/** The option that sets the metadata of a project or an endpoint. */
final class MetadataOption {
  @Option(
      names = "--metadata",
      paramLabel = "NAME=TEXT",
      description = "Repeat it for more. Together they replace all that there was.")
  @Nullable Map<String, String> metadata;

  Json addedTo(Json body) {
    return body.putUnlessNull("metadata", metadata == null ? null : Json.of(metadata));
  }

  /** Leaves out a field that is not given, and removes one that is given as empty. */
  static Json withRemovable(Json body, String field, @Nullable String value) {
    return value == null ? body : body.put(field, value.isEmpty() ? null : value);
  }
}
