package postrider.core.project;

import postrider.core.Refusal;
import postrider.core.Text;

/** Who a developer token speaks for: its {@code sub} claim. */
public record Subject(String value) {
  public Subject {
    if (Text.sized("subject", value, 255).contains("/") || !Text.isUnicode(value)) {
      throw Refusal.field("subject", "must be Unicode text without '/'.");
    }
  }

  @Override
  public String toString() {
    return value;
  }
}
