package postrider.jobs;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.runtime.Records;

/**
 * A record that is stored in a checkpoint, as its components with a space between each two. Their
 * order is therefore part of the stored format. The last one takes the rest of the text.
 */
interface Position {
  /** A missing part counts as empty, so the empty checkpoint of a new job needs no special case. */
  static <P extends Record & Position> P parse(String text, Class<P> type) {
    Class<?>[] types = Records.constructor(type).getParameterTypes();
    String[] parts = text.split(" ", types.length);
    var values = new Object[types.length];
    Arrays.setAll(values, i -> read(i < parts.length ? parts[i] : "", types[i]));
    return Records.call(() -> Records.constructor(type).newInstance(values));
  }

  private static Object read(String part, Class<?> type) {
    if (type == int.class) {
      return part.isEmpty() ? 0 : Integer.parseInt(part);
    }
    return type == boolean.class ? Boolean.valueOf(part) : part;
  }

  default String text() {
    return Stream.of(getClass().getRecordComponents())
        .map(part -> Records.value(this, part).toString())
        .collect(Collectors.joining(" "));
  }
}
