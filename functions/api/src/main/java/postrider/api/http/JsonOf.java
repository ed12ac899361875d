package postrider.api.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micronaut.core.type.Argument;
import io.micronaut.core.type.MutableHeaders;
import io.micronaut.http.MediaType;
import io.micronaut.http.body.MessageBodyWriter;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** A reply in the shape of {@code T} that is already JSON text, and is sent unchanged. */
public record JsonOf<T>(String text) implements Callable<T> {
  /** The OpenAPI generator describes a {@code Callable} as the value that it gives. */
  @Override
  public T call() {
    throw new UnsupportedOperationException("There is only the text");
  }

  @Singleton
  static final class Writer<T> implements MessageBodyWriter<JsonOf<T>> {
    @Override
    public void writeTo(
        Argument<JsonOf<T>> type,
        MediaType media,
        JsonOf<T> reply,
        MutableHeaders headers,
        OutputStream out) {
      headers.set("Content-Type", MediaType.APPLICATION_JSON);
      try {
        out.write(reply.text.getBytes(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
