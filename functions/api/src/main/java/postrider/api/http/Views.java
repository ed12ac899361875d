package postrider.api.http;

import io.micronaut.json.JsonMapper;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Serializes a view early, for a route that must store it or add raw text to it. */
@Singleton
public record Views(JsonMapper mapper) {

  public String json(Object view) {
    try {
      return mapper.writeValueAsString(view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One object with the fields of both views. */
  public String joined(Object first, Object second) {
    String start = json(first);
    return start.substring(0, start.length() - 1) + "," + json(second).substring(1);
  }
}
