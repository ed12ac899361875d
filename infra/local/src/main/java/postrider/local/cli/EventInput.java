package postrider.local.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.Refusal;
import postrider.core.event.Envelope;
import postrider.core.json.Fields;

/** Publish bodies from a file: one on each line, or a single one over several lines. */
final class EventInput {
  /** Twice the largest envelope, which leaves room for whitespace. */
  static final int MOST_BYTES = 2 * Envelope.MAX_BYTES;

  /** A body, and the line on which it starts. Reading its JSON throws a refusal if it is bad. */
  record Entry(int line, Supplier<String> json) {}

  private final BufferedInputStream in;
  private int line;
  private boolean started;

  EventInput(InputStream in) {
    this.in = new BufferedInputStream(in);
  }

  Optional<Entry> next() throws IOException {
    for (byte[] bytes = readLine(); bytes.length > 0; bytes = readLine()) {
      if (!text(bytes).isBlank()) {
        int start = line;
        // A first line that is not JSON by itself, and that no other object follows, is the start
        // of one body.
        byte[] body =
            started || isWhole(bytes) || nextLineStartsAnObject() ? bytes : withTheRest(bytes);
        started = true;
        return Optional.of(new Entry(start, () -> checked(body)));
      }
    }
    return Optional.empty();
  }

  /** Whether reading on would wait, as it does on a pipe that is fed slowly. */
  boolean isIdle() throws IOException {
    return in.available() == 0;
  }

  /** With its line break, so that only the end is empty. What is past the limit is skipped. */
  private byte[] readLine() throws IOException {
    var bytes = new ByteArrayOutputStream();
    line++;
    for (int next = in.read(); next >= 0; next = next == '\n' ? -1 : in.read()) {
      if (bytes.size() <= MOST_BYTES) {
        bytes.write(next);
      }
    }
    return bytes.toByteArray();
  }

  private boolean nextLineStartsAnObject() throws IOException {
    in.mark(1);
    boolean starts = in.read() == '{';
    in.reset();
    return starts;
  }

  private byte[] withTheRest(byte[] first) throws IOException {
    byte[] rest = in.readNBytes(MOST_BYTES);
    in.transferTo(OutputStream.nullOutputStream());
    return ByteBuffer.allocate(first.length + rest.length).put(first).put(rest).array();
  }

  private static boolean isWhole(byte[] body) {
    try {
      return !checked(body).isEmpty();
    } catch (Refusal e) {
      return false;
    }
  }

  private static String checked(byte[] body) {
    if (body.length > MOST_BYTES) {
      throw Refusal.tooLarge(
          "The event is too large: an envelope holds up to " + Envelope.MAX_BYTES + " bytes.");
    }
    var unused = Fields.of(body);
    return text(body).strip();
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8).replaceFirst("^\uFEFF", "");
  }
}
