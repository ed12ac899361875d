package postrider.store.list;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import postrider.core.Refusal;

class CursorTest {
  @Property(seed = "1", tries = 200)
  void aCursorWorksUnchangedAndInItsOwnListAlone(@ForAll String list, @ForAll long number) {
    String position = Long.toHexString(number);
    String cursor = Cursor.of(list, position);

    assertThat(Cursor.position(list, cursor)).isEqualTo(position);
    assertThatThrownBy(() -> Cursor.position(list + "x", cursor)).isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> Cursor.position(list, cursor.substring(0, cursor.length() - 1)))
        .isInstanceOf(Refusal.class);
  }
}
