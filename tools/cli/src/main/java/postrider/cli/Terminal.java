package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import postrider.client.Stop;
import postrider.runtime.settings.Variables;

/**
 * A command's environment and streams. All output goes through here, so no text from the API can
 * control the terminal.
 */
public record Terminal(Variables environment, InputStream in, OutputStream out, OutputStream err) {
  /** Control characters, and the invisible ones that can reorder a line. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  /** Prints a result on standard output. */
  public void print(String line) {
    write(out, line);
  }

  /** Prints progress or an error on standard error. */
  public void note(String line) {
    write(err, line);
  }

  /**
   * Prints JSON on one line. Raw line breaks in JSON lie between tokens, and the escapes mean the
   * same inside its strings.
   */
  void printJson(Object json) {
    print(json.toString().replaceAll("[\r\n\t]", " "));
  }

  void printTable(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(
        row ->
            Arrays.setAll(
                widths, column -> Math.max(widths[column], safe(row.get(column)).length())));
    for (List<String> row : rows) {
      print(
          IntStream.range(0, widths.length)
              .mapToObj(
                  column -> ("%-" + (widths[column] + 2) + "s").formatted(safe(row.get(column))))
              .collect(Collectors.joining())
              .stripTrailing());
    }
  }

  private static void write(OutputStream stream, String line) {
    try {
      stream.write((safe(line) + "\n").getBytes(UTF_8));
      stream.flush();
    } catch (IOException e) {
      throw new Stop("Cannot write the output: " + e.getMessage() + ".", e);
    }
  }

  private static String safe(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }
}
