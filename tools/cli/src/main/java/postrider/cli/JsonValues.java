package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.Optional;
import postrider.core.event.Envelope;
import postrider.runtime.json.Nesting;

/**
 * Splits a stream into its JSON values, and an array into its elements. It counts brackets and
 * checks nothing else, since a parser can neither keep the bytes nor go on after a broken value.
 *
 * <p>A value that never closes ends before the next line that opens a value and is indented no
 * further, so a broken line does not swallow good ones. If that line could also be a part of the
 * value, it stays a part, because no part of a value may be published as an event.
 */
final class JsonValues {
  /** Twice the largest envelope, which leaves room for whitespace. */
  static final int MAX_BYTES = 2 * Envelope.MAX_BYTES;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  /** A value and where it starts. If it is too large, only the limit plus one byte is kept. */
  record Value(int line, int column, int lastLine, ByteArrayOutputStream text) {}

  /** A line at which to go on if the value that is being read does not close. */
  private record Restart(int offset, int line, int indent, int lineBefore, int depth) {}

  private final PushbackInputStream in;
  private int line = 1;
  private int column = 1;
  private int indent;
  private boolean afterReturn;
  private boolean inArray;

  JsonValues(InputStream in) {
    this.in = new PushbackInputStream(new BufferedInputStream(in), MAX_BYTES + 8);
  }

  /** Says, after the last value, whether the input was cut off inside an array. */
  boolean isInArray() {
    return inArray;
  }

  Optional<Value> next() throws IOException {
    for (int c = peek(); c >= 0; c = peek()) {
      if (c == (inArray ? ']' : '[')) {
        inArray = !inArray;
        take();
      } else if (isBlank(c) || c == ',') {
        take();
      } else if (!skipsByteOrderMark()) {
        return Optional.of(value());
      }
    }
    return Optional.empty();
  }

  private Value value() throws IOException {
    int firstLine = line;
    int firstColumn = column;
    int firstIndent = indent;
    int lastLine = line;
    boolean bracketed = opens(peek());
    var text = new ByteArrayOutputStream();
    var brackets = new Brackets();
    Restart restart = null;
    var sinceRestart = new ByteArrayOutputStream();
    boolean hasParts = false;
    int misplaced = 0;
    for (int c = peek(); c >= 0; c = peek()) {
      if (brackets.depth == 0 && endsLooseText(c, brackets)) {
        break;
      }
      if (opens(c) && line > firstLine && column == indent + 1 && indent <= firstIndent) {
        restart =
            restart == null
                ? new Restart(text.size(), line, indent, lastLine, brackets.depth)
                : restart;
        // One line out of place may be a part that lacks its comma.
        if (!hasParts && !brackets.expectsValue() && ++misplaced == 2) {
          break;
        }
      }
      if (restart != null && sinceRestart.size() <= MAX_BYTES) {
        sinceRestart.write(c);
      }
      // If a comma or a closing bracket follows such a line, the line is a part of the value.
      hasParts |= restart != null && brackets.depth == restart.depth() && ",]}".indexOf(c) >= 0;
      // No value is so deep, and going back for each of its lines would take for ever.
      hasParts |= restart != null && brackets.depth > restart.depth() + 2 * Nesting.MAX_DEPTH;
      lastLine = isBlank(c) ? lastLine : line;
      take();
      brackets.read(c);
      if (text.size() <= MAX_BYTES) {
        text.write(c);
      }
      if (bracketed && brackets.depth == 0) {
        break;
      }
    }
    if (restart != null && brackets.depth > 0 && !hasParts && sinceRestart.size() <= MAX_BYTES) {
      goBack(restart, sinceRestart, text);
      lastLine = restart.lineBefore();
    }
    return new Value(firstLine, firstColumn, lastLine, text);
  }

  /** Text outside brackets is not an event. It runs to the end of its line, or of its element. */
  private boolean endsLooseText(int c, Brackets brackets) {
    return c == '\n' || c == '\r' || (inArray && !brackets.inString && (c == ',' || c == ']'));
  }

  private void goBack(Restart restart, ByteArrayOutputStream read, ByteArrayOutputStream text)
      throws IOException {
    byte[] whole = text.toByteArray();
    in.unread(read.toByteArray());
    text.reset();
    text.write(whole, 0, restart.offset());
    line = restart.line();
    indent = restart.indent();
    column = indent + 1;
  }

  /** Concatenated files can each start with a byte order mark. */
  private boolean skipsByteOrderMark() throws IOException {
    byte[] start = peek() == 0xEF ? in.readNBytes(BYTE_ORDER_MARK.length) : new byte[0];
    boolean isMark = Arrays.equals(start, BYTE_ORDER_MARK);
    if (isMark) {
      afterReturn = false;
    } else {
      in.unread(start);
    }
    return isMark;
  }

  private int peek() throws IOException {
    int c = in.read();
    if (c >= 0) {
      in.unread(c);
    }
    return c;
  }

  private void take() throws IOException {
    int c = in.read();
    if (c == '\r' || c == '\n') {
      line += c == '\n' && afterReturn ? 0 : 1;
      column = 1;
      indent = 0;
    } else {
      indent += isBlank(c) && column == indent + 1 ? 1 : 0;
      // The later bytes of a character take no column.
      column += (c & 0xC0) == 0x80 ? 0 : 1;
    }
    afterReturn = c == '\r';
  }

  private static boolean opens(int c) {
    return c == '{' || c == '[';
  }

  private static boolean isBlank(int c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
  }

  /** How many brackets are open. A string that was cut off ends with its line. */
  private static final class Brackets {
    int depth;
    boolean inString;
    private boolean escaped;
    private int last;

    void read(int c) {
      if (inString) {
        inString = c != '\n' && c != '\r' && (escaped || c != '"');
        escaped = inString && !escaped && c == '\\';
      } else if (c == '"') {
        inString = true;
      } else if (opens(c)) {
        depth++;
      } else if (c == '}' || c == ']') {
        depth = Math.max(0, depth - 1);
      }
      last = isBlank(c) ? last : c;
    }

    boolean expectsValue() {
      return last == ':' || last == ',' || last == '[';
    }
  }
}
