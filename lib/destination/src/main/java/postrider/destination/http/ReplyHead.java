package postrider.destination.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.io.SessionInputBuffer;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.util.CharArrayBuffer;
import postrider.destination.Reply;

/**
 * A reply that exists as soon as its status line is read. The library's parser would lose the
 * status if any header were malformed.
 */
final class ReplyHead extends BasicClassicHttpResponse {
  static final int MAX_BYTES = 65_536;

  private static final Pattern STATUS_LINE =
      Pattern.compile("\\s*HTTP/1\\.(\\d) +([1-9]\\d\\d)(\\s.*)?", Pattern.DOTALL);
  private static final Pattern HEADER = Pattern.compile("([^\\s:]+):(.*)", Pattern.DOTALL);

  private final transient SessionInputBuffer buffer;
  private final transient InputStream in;

  private ReplyHead(int status, SessionInputBuffer buffer, InputStream in) {
    super(status);
    this.buffer = buffer;
    this.in = in;
  }

  static ReplyHead readStatus(SessionInputBuffer buffer, InputStream in)
      throws IOException, HttpException {
    String line = line(buffer, in);
    while (line.isEmpty()) {
      line = line(buffer, in);
    }
    Matcher parts = STATUS_LINE.matcher(line);
    if (!parts.matches()) {
      throw new ProtocolException("No status line");
    }
    var head = new ReplyHead(Integer.parseInt(parts.group(2)), buffer, in);
    head.setVersion(parts.group(1).equals("0") ? HttpVersion.HTTP_1_0 : HttpVersion.HTTP_1_1);
    return head;
  }

  /** We offer no upgrade, so nothing that we could read follows a 101. */
  boolean isInterim() {
    return getCode() < 200 && getCode() != 101;
  }

  void readHeaders() throws IOException {
    int bytes = 0;
    boolean reusable = getCode() != 101;
    for (String line = line(buffer, in); !line.isEmpty(); line = line(buffer, in)) {
      bytes += line.length() + 2;
      if (bytes > MAX_BYTES) {
        throw new MessageConstraintException("The headers are too large");
      }
      Matcher header = HEADER.matcher(line);
      if (header.matches()) {
        add(header.group(1), header.group(2).strip());
      } else {
        reusable = false;
      }
    }
    if (!reusable) {
      add("Connection", "close");
    }
  }

  /** Returns what has been read so far. The thread that enforces the deadline also calls this. */
  synchronized Reply reply() {
    Header retryAfter = getFirstHeader("Retry-After");
    return new Reply(
        Statuses.outcome(getCode()), retryAfter == null ? null : retryAfter.getValue());
  }

  private synchronized void add(String name, String value) {
    addHeader(name, value);
  }

  private static String line(SessionInputBuffer buffer, InputStream in) throws IOException {
    var line = new CharArrayBuffer(64);
    if (buffer.readLine(line, in) < 0) {
      throw new NoHttpResponseException("The connection closed");
    }
    return line.toString();
  }
}
