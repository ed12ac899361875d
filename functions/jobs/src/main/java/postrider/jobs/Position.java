package postrider.jobs;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * A record that is stored in a checkpoint, as its components with a space between each two. Their
 * order is therefore part of the stored format. The last one takes the rest of the text.
 */
interface Position {
  /** A missing part counts as empty, so the empty checkpoint of a new job needs no special case. */
  static <P extends Record & Position> P parse(String text, Class<P> type) {
    Class<?>[] types =
        Stream.of(type.getRecordComponents()).map(RecordComponent::getType).toArray(Class[]::new);
    String[] parts = text.split(" ", types.length);
    var values = new Object[types.length];
    Arrays.setAll(values, i -> read(i < parts.length ? parts[i] : "", types[i]));
    try {
      return type.getDeclaredConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object read(String part, Class<?> type) {
    if (type == int.class) {
      return part.isEmpty() ? 0 : Integer.parseInt(part);
    }
    return type == boolean.class ? Boolean.valueOf(part) : part;
  }

  default String text() {
    var text = new StringJoiner(" ");
    try {
      for (RecordComponent component : getClass().getRecordComponents()) {
        text.add(component.getAccessor().invoke(this).toString());
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return text.toString();
  }
}
