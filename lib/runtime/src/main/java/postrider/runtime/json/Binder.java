package postrider.runtime.json;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.runtime.Records;

/**
 * Binds JSON objects to records. It coerces nothing, and each refusal names its field.
 *
 * <p>A component is required, unless it is an {@link Optional}, a {@link PatchField}, nullable, or
 * a {@code boolean}, which is false by default. It can be a boolean, an integer, {@link Json.Raw},
 * {@link Json.RawObject}, {@link Fields}, a map of strings, a record, or a type that {@link
 * #fromText} reads. Lists can hold records or such types. {@link Min}, {@link Max}, {@link Size}
 * and {@link JsonUnwrapped} apply.
 */
public final class Binder {
  /** Reads one component from the object that has its field. */
  private interface Reader {
    Optional<?> read(Fields in, boolean strict);
  }

  private record Plan(Constructor<?> constructor, List<Reader> readers, List<String> names) {}

  private static final ClassValue<Plan> PLANS =
      new ClassValue<>() {
        @Override
        protected Plan computeValue(Class<?> record) {
          return plan(record);
        }
      };

  private Binder() {}

  static <R> R bind(Fields in, Class<R> record, boolean strict) {
    return create(strict ? in.only(names(record).toArray(String[]::new)) : in, record, strict);
  }

  /** The names of the fields that a record takes. */
  public static List<String> names(Class<?> record) {
    return PLANS.get(record).names();
  }

  /**
   * Finds the parser of a type that is written as a string. Those types are strings, times, enums,
   * and any with a static {@code of(String field, String text)}.
   */
  public static Optional<BiFunction<String, String, ?>> fromText(Class<?> type) {
    if (type == String.class) {
      return Optional.of((field, text) -> text);
    }
    if (type == Instant.class) {
      return Optional.of(Times::parse);
    }
    if (type.isEnum()) {
      return Optional.of(
          (field, text) ->
              Text.choice(field, text, List.of((Enum<?>[]) type.getEnumConstants()), Text::code));
    }
    try {
      Method of = type.getMethod("of", String.class, String.class);
      return Optional.of((field, text) -> Records.call(() -> of.invoke(null, field, text)));
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
  }

  private static <R> R create(Fields in, Class<R> record, boolean strict) {
    Plan plan = PLANS.get(record);
    Object[] values =
        plan.readers().stream().map(one -> one.read(in, strict).orElse(null)).toArray();
    return record.cast(Records.call(() -> plan.constructor().newInstance(values)));
  }

  private static Plan plan(Class<?> record) {
    var readers = new ArrayList<Reader>();
    var names = new ArrayList<String>();
    for (RecordComponent one : record.getRecordComponents()) {
      boolean unwrapped = one.getAccessor().isAnnotationPresent(JsonUnwrapped.class);
      names.addAll(unwrapped ? names(one.getType()) : List.of(one.getName()));
      readers.add(
          unwrapped ? (in, strict) -> Optional.of(create(in, one.getType(), strict)) : reader(one));
    }
    return new Plan(Records.constructor(record), readers, names);
  }

  /** Adds to {@link #value} what an absent field and a null mean. */
  private static Reader reader(RecordComponent component) {
    String name = component.getName();
    Class<?> type = component.getType();
    Method rules = component.getAccessor();
    boolean wrapped = type == Optional.class || type == PatchField.class;
    Reader value =
        value(
            name, wrapped ? itemOf(component.getGenericType()) : component.getGenericType(), rules);
    boolean nullable = component.getAnnotatedType().isAnnotationPresent(Nullable.class);

    return (in, strict) -> {
      Optional<?> read = value.read(in, strict);
      if (wrapped) {
        return Optional.of(type == PatchField.class ? new PatchField<>(in.has(name), read) : read);
      }
      if (read.isEmpty() && !nullable) {
        throw in.missing(name);
      }
      return read;
    };
  }

  private static Reader value(String name, Type generic, Method rules) {
    Class<?> type = (Class<?>) (generic instanceof ParameterizedType p ? p.getRawType() : generic);
    int maxSize =
        Optional.ofNullable(rules.getAnnotation(Size.class))
            .map(Size::max)
            .orElse(Integer.MAX_VALUE);
    if (type == boolean.class || type == Boolean.class) {
      return (in, strict) ->
          in.flag(name).or(() -> Optional.of(false).filter(no -> type.isPrimitive()));
    }
    boolean isInt = type == int.class || type == Integer.class;
    if (isInt || type == long.class || type == Long.class) {
      long min = Optional.ofNullable(rules.getAnnotation(Min.class)).map(Min::value).orElse(0L);
      long max =
          Optional.ofNullable(rules.getAnnotation(Max.class))
              .map(Max::value)
              .orElse(isInt ? Integer.MAX_VALUE : Long.MAX_VALUE);
      return (in, strict) ->
          isInt ? in.integer(name, min, max).map(Long::intValue) : in.integer(name, min, max);
    }
    if (type == Json.Raw.class) {
      return (in, strict) -> in.raw(name).map(Json.Raw::new);
    }
    if (type == Json.RawObject.class) {
      return (in, strict) -> in.optionalRawObject(name).map(Json.RawObject::new);
    }
    if (type == Fields.class) {
      return (in, strict) -> in.object(name);
    }
    if (type == Map.class) {
      return (in, strict) -> in.object(name).map(all -> all.each(all::text));
    }
    if (type == List.class) {
      return list(name, (Class<?>) itemOf(generic), maxSize);
    }
    if (type == String.class && maxSize < Integer.MAX_VALUE) {
      return (in, strict) ->
          in.optionalText(name).map(text -> Text.sized(in.pathOf(name), text, maxSize));
    }
    var parse = fromText(type).orElse(null);
    return parse == null
        ? (in, strict) -> in.object(name).map(inner -> bind(inner, type, strict))
        : (in, strict) -> in.optionalText(name).map(text -> parse.apply(in.pathOf(name), text));
  }

  private static Reader list(String name, Class<?> item, int max) {
    var parse = fromText(item).orElse(null);
    if (parse != null) {
      return (in, strict) ->
          in.texts(name, max)
              .map(all -> all.stream().map(text -> parse.apply(in.pathOf(name), text)).toList());
    }
    return (in, strict) ->
        Optional.of(name)
            .filter(in::hasValue)
            .map(any -> in.objects(name, max))
            .map(all -> all.stream().map(one -> bind(one.get(), item, strict)).toList());
  }

  private static Type itemOf(Type container) {
    return ((ParameterizedType) container).getActualTypeArguments()[0];
  }
}
