package postrider.api.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import io.micronaut.http.HttpRequest;
import io.micronaut.servlet.http.ServletHttpRequest;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.runtime.json.Fields;

/**
 * Wraps the client's request, and shows Micronaut only the method and an encoded path. Given the
 * whole request, Micronaut splits query values at commas, throws on a decoded {@code |} in the
 * path, and reads a body by its {@code Content-Type}.
 */
public final class Call extends APIGatewayV2HTTPEvent {
  public static final int MAX_BODY_BYTES = 4 << 20;

  public static final String SVIX = "/api/v1";

  /** Early Svix clients end each path with a slash. Below an application, that is safe to drop. */
  private static final Pattern SVIX_TRAILING_SLASH =
      Pattern.compile(SVIX + "/(app/[^/]+/[^/]+|event-type)(/[^/]+){1,4}/");

  private final APIGatewayV2HTTPEvent original;

  private Call(APIGatewayV2HTTPEvent original) {
    this.original = original;
  }

  public static Call of(APIGatewayV2HTTPEvent event) {
    RequestContext.Http http = event.getRequestContext().getHttp();
    String path =
        URLEncoder.encode(http.getPath(), UTF_8)
            .replace("%2F", "/")
            .replace("+", "%20")
            .replace("*", "%2A");
    // Some clients add their paths to a URL that ends with a slash.
    path = path.startsWith("/" + SVIX) ? path.substring(1) : path;
    if (SVIX_TRAILING_SLASH.matcher(path).matches()) {
      path = path.substring(0, path.length() - 1);
    }
    if (http.getMethod().equals("DELETE") && path.endsWith("/")) {
      // An empty id, or a client's tidying of "/events/..", must not come to mean the project.
      path += "%2F";
    }
    var call = new Call(event);
    // Two slashes at the start would be read as a host.
    var shown = RequestContext.Http.builder().withPath(path.replaceFirst("^//", "/%2F"));
    call.setRequestContext(
        RequestContext.builder().withHttp(shown.withMethod(http.getMethod()).build()).build());
    call.setHeaders(Map.of());
    return call;
  }

  public static Call of(HttpRequest<?> request) {
    return (Call) ((ServletHttpRequest<?, ?>) request).getNativeRequest();
  }

  public boolean isSvix() {
    return getRequestContext().getHttp().getPath().startsWith(SVIX + "/");
  }

  public String sourceAddress() {
    return original.getRequestContext().getHttp().getSourceIp();
  }

  /** API Gateway gives header names in lower case, and joins repeated values with commas. */
  public Optional<String> header(String name) {
    return Optional.ofNullable(original.getHeaders())
        .map(headers -> headers.get(name.toLowerCase(Locale.ROOT)));
  }

  public Map<String, String> query() {
    var parameters = new LinkedHashMap<String, String>();
    for (Map.Entry<String, String> pair : pairs()) {
      if (parameters.put(pair.getKey(), pair.getValue()) != null) {
        throw Refusal.invalid(
            "The query parameter " + Text.quoted(pair.getKey()) + " is repeated.");
      }
    }
    return parameters;
  }

  /** The query's parameters, repeated ones too. */
  public List<Map.Entry<String, String>> pairs() {
    return Stream.of(requireNonNullElse(original.getRawQueryString(), "").split("&", -1))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .map(parts -> Map.entry(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1])))
        .toList();
  }

  public boolean hasBody() {
    return original.getBody() != null && !original.getBody().isEmpty();
  }

  /** The body as JSON, whatever its {@code Content-Type} says. */
  public Fields fields() {
    String text = requireNonNullElse(original.getBody(), "");
    byte[] body =
        original.getIsBase64Encoded() ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
    int sent =
        !original.getIsBase64Encoded() && mayHaveLostBytes(text) ? contentLength() : body.length;
    if (sent > MAX_BODY_BYTES) {
      throw Refusal.tooLarge("The request's body is over the limit of 4 MiB.");
    }
    if (sent != body.length) {
      throw Refusal.invalid(
          "invalid_json", "The body is not valid UTF-8. Save or encode it as UTF-8.");
    }
    return Fields.of(body);
  }

  /**
   * API Gateway decodes text bodies with U+FFFD in place of bytes that are not UTF-8. The client
   * may also have sent that character, and only the length tells which.
   */
  private static boolean mayHaveLostBytes(String text) {
    return text.indexOf('\uFFFD') >= 0;
  }

  private int contentLength() {
    String length = header("Content-Length").orElse("");
    if (!length.matches("\\d{1,9}")) {
      throw Refusal.invalid(
          "invalid_json",
          "The body has bytes that are not UTF-8, or U+FFFD. To send that character, give a Content-Length or escape it.");
    }
    return Integer.parseInt(length);
  }

  private static String decode(String text) {
    try {
      // Through bytes, since URLDecoder would silently replace those that are not UTF-8.
      String bytes = URLDecoder.decode(new String(text.getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
      return UTF_8.newDecoder().decode(ISO_8859_1.encode(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw Refusal.invalid(
          "The query is not percent-encoded UTF-8, in " + Text.quoted(text) + ".");
    } catch (IllegalArgumentException e) {
      String why = "The query has a '%' that two hex digits do not follow, in ";
      throw Refusal.invalid(why + Text.quoted(text) + ". Write it as %25.");
    }
  }
}
