package postrider.core.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.json.Json;

/**
 * What the catalog says of an event type.
 *
 * @param schema a JSON Schema for {@code data}, as it was written
 * @param example an example of {@code data}, as it was written
 */
public record CatalogEntry(
    EventType name,
    @Nullable String description,
    @Nullable String schema,
    @Nullable String example,
    boolean deprecated) {
  /** The schema and the example may each have this size. */
  public static final int MAX_BYTES = 65_536;

  public CatalogEntry {
    if (name.isService()) {
      throw Refusal.invalid(
          "A type must not start with 'webhook_delivery.' or 'webhook_endpoint.': those are Postrider's own events.");
    }
    if (description != null && !description.isEmpty()) {
      Text.sized("description", description, 4096);
    }
    requireSize("schema", schema);
    requireSize("example", example);
  }

  public String exampleToSend() {
    if (example == null) {
      throw Refusal.invalid(
              "The 'type' " + name + " has no example in the catalog, so there is nothing to send.")
          .about("type");
    }
    return example;
  }

  public String json() {
    return Json.object()
        .put("name", name)
        .put("description", description)
        .put("deprecated", deprecated)
        .put("schema", Json.raw(schema))
        .put("example", Json.raw(example))
        .toString();
  }

  public static void requireSize(String field, @Nullable String json) {
    if (json != null && json.getBytes(UTF_8).length > MAX_BYTES) {
      throw Refusal.tooLarge("'" + field + "' may have " + MAX_BYTES + " bytes.").about(field);
    }
  }
}
