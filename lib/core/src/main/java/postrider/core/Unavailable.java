package postrider.core;

/** A valid request cannot be carried out now, and may be repeated. The caller sees the message. */
public final class Unavailable extends RuntimeException {
  public Unavailable(String detail) {
    super(detail, null, false, false);
  }
}
