package postrider.store;

import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.store.table.Column;
import postrider.store.table.Row;
import software.amazon.awssdk.core.exception.SdkException;

/** A row is damaged, or a later release wrote it. Trying again soon will not help. */
public final class UnreadableRow extends RuntimeException {
  private UnreadableRow(String message, @Nullable RuntimeException cause) {
    super(message, cause);
  }

  public static UnreadableRow ofLaterRelease(Row row, long format) {
    return new UnreadableRow(
        name(row) + " has format " + format + ": a later release of Postrider wrote it", null);
  }

  /**
   * Decoders use the same checks as requests do. Their refusals are wrapped, or an API caller would
   * think that its request was at fault.
   */
  public static <T> T decoding(Row row, Function<Row, T> decoder) {
    try {
      return decoder.apply(row);
    } catch (SdkException | CancellationException | UnreadableRow e) {
      throw e;
    } catch (RuntimeException e) {
      throw new UnreadableRow(
          name(row) + " cannot be decoded",
          // A refusal quotes what it has read, which may be a secret.
          e instanceof Refusal ? null : e);
    }
  }

  /**
   * Reads and decodes rows. Any failure that does not come from AWS counts as an unreadable row.
   */
  public static <T> T reading(Supplier<T> read) {
    try {
      return read.get();
    } catch (SdkException | CancellationException | UnreadableRow e) {
      throw e;
    } catch (RuntimeException e) {
      throw new UnreadableRow(e.toString(), e);
    }
  }

  private static String name(Row row) {
    return "The row " + row.get(Column.PK) + row.find(Column.SK).map(" "::concat).orElse("");
  }
}
