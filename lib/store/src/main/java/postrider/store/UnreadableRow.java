package postrider.store;

import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** A row is damaged, or a later release wrote it. Trying again soon will not help. */
public final class UnreadableRow extends RuntimeException {
  public UnreadableRow(String message, @Nullable RuntimeException cause) {
    super(message, cause);
  }

  /** Runs a read. Any failure that does not come from AWS counts as an unreadable row. */
  public static <T> T reading(Supplier<T> read) {
    try {
      return read.get();
    } catch (SdkException | CancellationException | UnreadableRow e) {
      throw e;
    } catch (RuntimeException e) {
      throw new UnreadableRow(e.toString(), e);
    }
  }
}
