package postrider.core.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/**
 * Finds where a reply quotes secrets, whole or in part, in time that grows with their lengths.
 *
 * <p>It looks for pieces of a secret that do not overlap. If any eight characters in a row counted,
 * whoever can make the receiver echo a text could learn a secret from the masks, a letter at a
 * time.
 */
final class SecretFinder {
  private static final int PIECE = 8;

  /** The last piece takes the remainder. */
  private static final int LONGEST_PIECE = 2 * PIECE - 1;

  /** Such as a URL in JSON in HTML. */
  private static final int LEVELS_OF_ESCAPES = 3;

  /** Less than this at the end of a reply is chance, and gives nothing away. */
  private static final int SHORTEST_START = 3;

  private final Set<String> secrets = new HashSet<>();
  private final Set<String> pieces = new HashSet<>();
  private final Set<Integer> lengths = new TreeSet<>();
  private final BitSet found = new BitSet();

  private SecretFinder() {}

  /**
   * The positions of the characters to hide.
   *
   * @param brokenOff whether the text may end in the middle of a secret
   */
  static BitSet find(List<String> secrets, String text, boolean brokenOff) {
    var quotes = new SecretFinder();
    if (!secrets.isEmpty() && !text.isEmpty()) {
      secrets.stream().distinct().forEach(quotes::add);
      Unescaped level = Unescaped.none(text);
      quotes.search(level, brokenOff);
      for (int i = 0; i < LEVELS_OF_ESCAPES; i++) {
        Unescaped next = level.next();
        if (next.text().equals(level.text())) {
          break;
        }
        level = next;
        quotes.search(level, brokenOff);
      }
    }
    return quotes.found;
  }

  private void add(String secret) {
    // A receiver may have undone escapes that the secret has itself.
    for (String spelling : List.of(secret, Unescaped.none(secret).next().text())) {
      secrets.add(folded(spelling));
      for (int at = 0; at < spelling.length(); ) {
        int end = spelling.length() - at > LONGEST_PIECE ? at + PIECE : spelling.length();
        addPiece(spelling.substring(at, end));
        at = end;
      }
    }
  }

  private void addPiece(String piece) {
    addSpelling(piece);
    byte[] bytes = piece.getBytes(UTF_8);
    if (bytes.length < PIECE) {
      return;
    }
    addSpelling(HexFormat.of().formatHex(bytes));
    // Base64 writes it in one of three ways, by where it starts, and mixes its ends with
    // neighbours.
    for (int skipped = 0; skipped < 3; skipped++) {
      byte[] rest = Arrays.copyOfRange(bytes, skipped, bytes.length);
      addSpelling(Base64.getEncoder().encodeToString(rest).substring(0, rest.length * 4 / 3));
    }
  }

  private void addSpelling(String spelling) {
    pieces.add(folded(spelling));
    lengths.add(spelling.length());
  }

  private void search(Unescaped level, boolean brokenOff) {
    String plain = level.text();
    String text = folded(plain);
    IntPredicate isLetter =
        at -> at >= 0 && at < plain.length() && Character.isLetterOrDigit(plain.charAt(at));
    for (int length : lengths) {
      for (int from = 0, to = length; to <= text.length(); from++, to++) {
        if (!pieces.contains(text.substring(from, to))) {
          continue;
        }
        if (length >= PIECE) {
          hideAround(level, from, to);
        } else if (!isLetter.test(from - 1) && !isLetter.test(to)) {
          // So short a value is part of many innocent words.
          hide(level, from, to);
        }
      }
    }
    if (brokenOff) {
      for (int from = Math.max(0, text.length() - LONGEST_PIECE);
          from <= text.length() - SHORTEST_START;
          from++) {
        String end = text.substring(from).replaceFirst("[\\\\%&][#xu\\p{XDigit}]*$", "");
        if (end.length() >= SHORTEST_START && secrets.stream().anyMatch(s -> s.startsWith(end))) {
          hide(level, from, text.length());
        }
      }
    }
  }

  /** What touches a piece may be the rest of a quote that the receiver has shortened. */
  private void hideAround(Unescaped level, int start, int end) {
    String text = level.text();
    int from = start;
    while (from > Math.max(0, start - PIECE) && isInToken(text.charAt(from - 1))) {
      from--;
    }
    int to = end;
    while (to < Math.min(text.length(), end + LONGEST_PIECE) && isInToken(text.charAt(to))) {
      to++;
    }
    hide(level, from, to);
  }

  private void hide(Unescaped level, int from, int to) {
    found.set(level.origin().applyAsInt(from), level.origin().applyAsInt(to));
  }

  private static boolean isInToken(char c) {
    return c < 128 && (Character.isLetterOrDigit(c) || "+/_-".indexOf(c) >= 0);
  }

  /** Ignores letter case, the two alphabets of Base64, and that a form writes a space as a plus. */
  private static String folded(String text) {
    char[] all = text.toCharArray();
    for (int i = 0; i < all.length; i++) {
      all[i] =
          switch (all[i]) {
            case '-', ' ' -> '+';
            case '_' -> '/';
            default -> Character.toLowerCase(all[i]);
          };
    }
    return new String(all);
  }
}
