package postrider.api.http;

import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Primary;
import io.micronaut.serde.Serializer;
import jakarta.inject.Singleton;
import java.time.Instant;
import postrider.core.Text;
import postrider.core.Times;

/** How replies spell times and enums. */
@Factory
final class Serializers {
  /** Always writes the milliseconds, which the default leaves out when they are zero. */
  @Singleton
  @Primary
  Serializer<Instant> time() {
    return (encoder, context, type, time) -> encoder.encodeString(Times.format(time));
  }

  @Singleton
  @Primary
  <E extends Enum<E>> Serializer<E> constant() {
    return (encoder, context, type, constant) -> encoder.encodeString(Text.code(constant));
  }
}
