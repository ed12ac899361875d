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
 * <p>It splits each secret into pieces that do not overlap, and looks for those. If any eight
 * characters in a row counted, whoever can make the receiver echo a text could learn a secret from
 * the masks, a letter at a time.
 */
final class SecretFinder {
  private static final int PIECE_LENGTH = 8;

  /** The last piece takes the remainder. */
  private static final int MAX_PIECE_LENGTH = 2 * PIECE_LENGTH - 1;

  /** Escapes can be nested, as with a URL in JSON in HTML. */
  private static final int MAX_ESCAPE_LEVELS = 3;

  /** A shorter start of a secret at the end of a reply is a coincidence, and reveals nothing. */
  private static final int MIN_START_LENGTH = 3;

  private final Set<String> secrets = new HashSet<>();
  private final Set<String> pieces = new HashSet<>();
  private final Set<Integer> lengths = new TreeSet<>();
  private final BitSet found = new BitSet();

  private SecretFinder() {}

  /**
   * The positions of the characters to hide.
   *
   * @param truncated whether the text may end in the middle of a secret
   */
  static BitSet find(List<String> secrets, String text, boolean truncated) {
    var finder = new SecretFinder();
    if (!secrets.isEmpty() && !text.isEmpty()) {
      secrets.stream().distinct().forEach(finder::add);
      Unescaped level = Unescaped.none(text);
      finder.search(level, truncated);
      for (int i = 0; i < MAX_ESCAPE_LEVELS; i++) {
        Unescaped next = level.next();
        if (next.text().equals(level.text())) {
          break;
        }
        level = next;
        finder.search(level, truncated);
      }
    }
    return finder.found;
  }

  private void add(String secret) {
    // A receiver may have undone escapes that the secret has itself.
    for (String variant : List.of(secret, Unescaped.none(secret).next().text())) {
      secrets.add(folded(variant));
      for (int at = 0; at < variant.length(); ) {
        int end = variant.length() - at > MAX_PIECE_LENGTH ? at + PIECE_LENGTH : variant.length();
        addPiece(variant.substring(at, end));
        at = end;
      }
    }
  }

  private void addPiece(String piece) {
    addVariant(piece);
    byte[] bytes = piece.getBytes(UTF_8);
    if (bytes.length < PIECE_LENGTH) {
      return;
    }
    addVariant(HexFormat.of().formatHex(bytes));
    // Base64 encodes a piece in one of three ways, depending on its offset, and mixes its ends with
    // the neighbouring bytes.
    for (int skipped = 0; skipped < 3; skipped++) {
      byte[] rest = Arrays.copyOfRange(bytes, skipped, bytes.length);
      addVariant(Base64.getEncoder().encodeToString(rest).substring(0, rest.length * 4 / 3));
    }
  }

  private void addVariant(String variant) {
    pieces.add(folded(variant));
    lengths.add(variant.length());
  }

  private void search(Unescaped level, boolean truncated) {
    String plain = level.text();
    String text = folded(plain);
    IntPredicate isLetter =
        at -> at >= 0 && at < plain.length() && Character.isLetterOrDigit(plain.charAt(at));
    for (int length : lengths) {
      for (int from = 0, to = length; to <= text.length(); from++, to++) {
        if (!pieces.contains(text.substring(from, to))) {
          continue;
        }
        if (length >= PIECE_LENGTH) {
          hideAround(level, from, to);
        } else if (!isLetter.test(from - 1) && !isLetter.test(to)) {
          // So short a value is part of many innocent words.
          hide(level, from, to);
        }
      }
    }
    if (truncated) {
      for (int from = Math.max(0, text.length() - MAX_PIECE_LENGTH);
          from <= text.length() - MIN_START_LENGTH;
          from++) {
        String end = text.substring(from).replaceFirst("[\\\\%&][#xu\\p{XDigit}]*$", "");
        if (end.length() >= MIN_START_LENGTH && secrets.stream().anyMatch(s -> s.startsWith(end))) {
          hide(level, from, text.length());
        }
      }
    }
  }

  /** The text next to a piece may be the rest of a secret that the receiver has shortened. */
  private void hideAround(Unescaped level, int start, int end) {
    String text = level.text();
    int from = start;
    while (from > Math.max(0, start - PIECE_LENGTH) && isInToken(text.charAt(from - 1))) {
      from--;
    }
    int to = end;
    while (to < Math.min(text.length(), end + MAX_PIECE_LENGTH) && isInToken(text.charAt(to))) {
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
