package postrider.api.http;

import io.micronaut.json.JsonMapper;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import postrider.core.json.Json;

/** Serializes a view early, for a route that must store it or add raw text to it. */
@Singleton
public record Views(JsonMapper mapper) {

  public String json(Object view) {
    try {
      return view instanceof Json ? view.toString() : mapper.writeValueAsString(view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
