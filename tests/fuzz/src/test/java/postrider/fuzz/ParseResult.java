package postrider.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Supplier;
import postrider.core.Refusal;
import postrider.core.Text;

/** The result of parsing an input: a value or a refusal. Any other exception propagates. */
public record ParseResult<T>(T value, String refusal) {
  public static <T> ParseResult<T> of(Supplier<T> parser) {
    try {
      return new ParseResult<>(parser.get(), null);
    } catch (Refusal refusal) {
      assertThat(refusal.kind()).isIn(Refusal.Kind.INVALID, Refusal.Kind.TOO_LARGE);
      assertThat(refusal.detail()).hasSizeLessThan(600).matches(Text::isUnicode);
      return new ParseResult<>(null, refusal.code() + ": " + refusal.detail());
    }
  }

  public boolean isAccepted() {
    return refusal == null;
  }
}
