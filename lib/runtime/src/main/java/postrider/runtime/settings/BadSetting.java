package postrider.runtime.settings;

/** Stops start-up, and names the variable to fix. */
public final class BadSetting extends RuntimeException {
  public BadSetting(String variable, String problem) {
    super(variable + " " + problem + ".");
  }
}
