package postrider.local;

/** Ends a command with one line that says what to mend. */
public final class Stop extends RuntimeException {
  public Stop(String message) {
    super(message);
  }

  public Stop(String message, Throwable cause) {
    super(message, cause);
  }
}
