package postrider.core.signing;

/**
 * The secret that an endpoint shares with its receiver. Its {@link Scheme} says what the key is.
 */
public record SigningSecret(String text) {
  /** The prefix is long enough to tell two secrets apart, and never more than a quarter of one. */
  public String prefix() {
    return text.substring(0, Math.min(12, text.length() / 4));
  }

  @Override
  public String toString() {
    return "SigningSecret[hidden]";
  }
}
