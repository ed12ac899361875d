package postrider.runtime;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The reflection that code needs to read and write any record by its components. */
public final class Records {
  private Records() {}

  public static <R> Constructor<R> constructor(Class<R> record) {
    Stream<Class<?>> types = Stream.of(record.getRecordComponents()).map(RecordComponent::getType);
    Constructor<R> found = call(() -> record.getDeclaredConstructor(types.toArray(Class[]::new)));
    found.setAccessible(true);
    return found;
  }

  public static Object value(Object record, RecordComponent component) {
    component.getAccessor().setAccessible(true);
    return call(() -> component.getAccessor().invoke(record));
  }

  /** An exception from the record's own checks, such as a refusal, is thrown as it is. */
  public static <T> T call(Callable<T> reflection) {
    try {
      return reflection.call();
    } catch (Exception e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }
}
