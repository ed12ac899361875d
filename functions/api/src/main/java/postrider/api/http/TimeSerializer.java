package postrider.api.http;

import io.micronaut.context.annotation.Primary;
import io.micronaut.core.type.Argument;
import io.micronaut.serde.Encoder;
import io.micronaut.serde.Serializer;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import postrider.core.Times;

/** Always writes the milliseconds, which the default leaves out when they are zero. */
@Singleton
@Primary
final class TimeSerializer implements Serializer<Instant> {
  @Override
  public void serialize(
      Encoder encoder, EncoderContext context, Argument<? extends Instant> type, Instant time)
      throws IOException {
    encoder.encodeString(Times.format(time));
  }
}
