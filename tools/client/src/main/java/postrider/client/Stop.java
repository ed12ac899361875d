package postrider.client;

import java.io.IOException;
import java.nio.file.FileSystemException;

/** Ends a command with one line that says what to fix. */
public final class Stop extends RuntimeException {
  /** Something was refused, or did not work. */
  public static final int FAILED = 1;

  /** The command was typed wrongly. Picocli uses this code too. */
  public static final int USAGE = 2;

  public static final int CREDENTIAL = 3;

  /** The API could not be reached, or failed. Trying again may help. */
  public static final int UNAVAILABLE = 4;

  private final int exitCode;

  public Stop(String message) {
    this(FAILED, message);
  }

  public Stop(String message, Throwable cause) {
    this(FAILED, message);
    initCause(cause);
  }

  public Stop(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  /** The system's own words where it has some, such as "No space left on device". */
  public static String reason(IOException failure) {
    return failure instanceof FileSystemException file && file.getReason() != null
        ? file.getReason()
        : failure.getClass().getSimpleName();
  }

  public int exitCode() {
    return exitCode;
  }
}
