package postrider.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Calls the API with one credential. Paths are already encoded. */
public final class Api {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();

  private static final int MAX_REPEATS = 7;
  private static final Duration FIRST_WAIT = Duration.ofMillis(250);

  private final URI url;
  private final Map<String, String> headers;
  private final int repeats;

  public Api(URI url) {
    this(url, Map.of(), 0);
  }

  private Api(URI url, Map<String, String> headers, int repeats) {
    this.url = url;
    this.headers = headers;
    this.repeats = repeats;
  }

  /** Waits for about half a minute while API Gateway or Lambda throttles a call. */
  public Api withRetries() {
    return new Api(url, headers, MAX_REPEATS);
  }

  public URI url() {
    return url;
  }

  public Api as(String credential) {
    return with("Authorization", "Bearer " + credential);
  }

  public Api with(String header, String value) {
    var more = new HashMap<>(headers);
    more.put(header, value);
    return new Api(url, more, repeats);
  }

  public Answer get(String path) {
    return call("GET", path, new byte[0]);
  }

  /** The body is sent as its text: a string, or a {@link Json} object. */
  public Answer post(String path, Object body) {
    return call("POST", path, body.toString().getBytes(UTF_8));
  }

  public Answer call(String method, String path, byte[] body) {
    Answer answer = callOnce(method, path, body);
    for (int done = 0; done < repeats && isThrottled(method, answer); done++) {
      LockSupport.parkNanos(FIRST_WAIT.toNanos() << done);
      answer = callOnce(method, path, body);
    }
    return answer;
  }

  /**
   * The gateway reports both Lambda's throttling and a timeout as a 5xx of its own. After a
   * timeout, only a read is safe to repeat.
   */
  private static boolean isThrottled(String method, Answer answer) {
    return answer.status() == 429
        || (answer.status() >= 500 && answer.json().get("detail") == null && method.equals("GET"));
  }

  private Answer callOnce(String method, String path, byte[] body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    headers.forEach(request::header);
    try {
      HttpResponse<String> reply =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
      return Answer.of(reply.statusCode(), reply.headers(), reply.body());
    } catch (IOException | InterruptedException e) {
      var stop =
          new Stop(
              Stop.UNAVAILABLE,
              "No answer from "
                  + url
                  + " ("
                  + e.getClass().getSimpleName()
                  + "). Is it running there?");
      stop.initCause(e);
      throw stop;
    }
  }

  /** Every item of a list, read a page at a time as the stream is used. */
  public Stream<Answer> all(String path) {
    return pages(path).flatMap(page -> page.items().stream());
  }

  public Stream<Answer> pages(String path) {
    String withCursor = path + (path.contains("?") ? "&" : "?") + "cursor=";
    return Stream.iterate(
            Optional.of(get(path).ok()),
            Optional::isPresent,
            page ->
                page.map(last -> last.optional("nextCursor"))
                    .map(cursor -> get(withCursor + cursor).ok()))
        .map(Optional::orElseThrow);
  }
}
