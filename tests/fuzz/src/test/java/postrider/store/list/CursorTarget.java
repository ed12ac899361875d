package postrider.store.list;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import postrider.fuzz.ParseResult;

/** Every position makes a cursor that its own list accepts, and nothing else is accepted. */
public final class CursorTarget {
  public static final List<String> SEEDS =
      List.of(Cursor.of("events", "0"), Cursor.of("events", "19a3f".repeat(20)));

  private CursorTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    ParseResult<String> position = ParseResult.of(() -> Cursor.position("events", text));
    if (position.isAccepted()) {
      assertThat(position.value()).matches("[0-9a-f]+");
      assertThat(Cursor.of("events", position.value())).isEqualTo(text);
    }

    String wanted = "0" + HexFormat.of().formatHex(input, 0, Math.min(input.length, 49));
    String cursor = Cursor.of(text, wanted);
    assertThat(Cursor.position(text, cursor)).isEqualTo(wanted);
    assertThat(ParseResult.of(() -> Cursor.position(text + "x", cursor)).isAccepted()).isFalse();
  }
}
