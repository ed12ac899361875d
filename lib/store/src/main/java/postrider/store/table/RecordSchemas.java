package postrider.store.table;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.runtime.Records;
import software.amazon.awssdk.enhanced.dynamodb.AttributeConverter;
import software.amazon.awssdk.enhanced.dynamodb.AttributeValueType;
import software.amazon.awssdk.enhanced.dynamodb.EnhancedType;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbAttribute;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Builds the SDK's schema for a {@link StoredRecord}. The SDK's own annotated schemas need a bean
 * or a builder class for each record.
 */
final class RecordSchemas {
  /** The types that we store differently from the SDK's default. */
  private static final Map<Type, AttributeConverter<?>> CONVERTERS =
      Map.of(
          Instant.class,
              Converter.millis(Instant.class, Instant::toEpochMilli, Instant::ofEpochMilli),
          Duration.class, Converter.millis(Duration.class, Duration::toMillis, Duration::ofMillis),
          boolean.class,
              new Converter<>(
                  EnhancedType.of(Boolean.class),
                  AttributeValueType.S,
                  flag -> flag ? AttributeValue.fromS("y") : AttributeValue.fromNul(true),
                  any -> true));

  private static final Map<Class<?>, TableSchema<?>> SCHEMAS = new ConcurrentHashMap<>();

  private RecordSchemas() {}

  @SuppressWarnings("unchecked")
  static <R extends StoredRecord> TableSchema<R> of(Class<? extends R> record) {
    return (TableSchema<R>) SCHEMAS.computeIfAbsent(record, RecordSchemas::build);
  }

  /** The schema's builder is the array of arguments for the record's constructor. */
  @SuppressWarnings("unchecked")
  private static <R> TableSchema<R> build(Class<R> record) {
    RecordComponent[] components = record.getRecordComponents();
    Constructor<R> constructor = Records.constructor(record);
    var schema =
        TableSchema.builder(record, Object[].class)
            .newItemBuilder(
                () -> new Object[components.length],
                values -> {
                  Arrays.setAll(values, i -> argument(components[i], values[i]));
                  return Records.call(() -> constructor.newInstance(values));
                });
    for (int i = 0; i < components.length; i++) {
      int index = i;
      Method accessor = components[i].getAccessor();

      Type type = valueType(components[i]);
      DynamoDbAttribute renamed = accessor.getAnnotation(DynamoDbAttribute.class);
      schema.addAttribute(
          (EnhancedType<Object>) EnhancedType.of(type),
          column ->
              column
                  .name(renamed == null ? accessor.getName() : renamed.value())
                  .attributeConverter((AttributeConverter<Object>) CONVERTERS.get(type))
                  .getter(item -> unwrapped(Records.value(item, components[index])))
                  .setter((values, value) -> values[index] = value));
    }
    return schema.build();
  }

  private static Type valueType(RecordComponent component) {
    Type type = component.getGenericType();
    return component.getType() == Optional.class
        ? ((ParameterizedType) type).getActualTypeArguments()[0]
        : type;
  }

  private static @Nullable Object unwrapped(@Nullable Object value) {
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  private static @Nullable Object argument(RecordComponent component, @Nullable Object value) {
    if (component.getType() == Optional.class) {
      return Optional.ofNullable(value);
    }
    if (component.getType() == boolean.class) {
      return value != null;
    }
    if (value == null && !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      throw new IllegalStateException("The row has no " + component.getName());
    }
    return value;
  }

  private record Converter<T>(
      EnhancedType<T> type,
      AttributeValueType attributeValueType,
      Function<T, AttributeValue> write,
      Function<AttributeValue, T> read)
      implements AttributeConverter<T> {
    static <T> Converter<T> millis(Class<T> type, Function<T, Long> to, Function<Long, T> from) {
      return new Converter<>(
          EnhancedType.of(type),
          AttributeValueType.N,
          value -> AttributeValue.fromN(to.apply(value).toString()),
          stored -> from.apply(Long.parseLong(stored.n())));
    }

    @Override
    public AttributeValue transformFrom(T value) {
      return write.apply(value);
    }

    @Override
    public T transformTo(AttributeValue stored) {
      return read.apply(stored);
    }
  }
}
