package postrider.cli.svix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static postrider.cli.svix.EndpointCopy.Precaution.MUTED;
import static postrider.cli.svix.EndpointCopy.Precaution.NONE;
import static postrider.cli.svix.EndpointCopy.Precaution.PAUSED;
import static postrider.cli.svix.SvixServer.field;
import static postrider.cli.svix.SvixServer.flag;
import static postrider.cli.svix.SvixServer.text;

import java.net.URL;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.client.Answer;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.ExtraHeaders;
import postrider.core.endpoint.Options;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/**
 * A Svix endpoint as it can be created in Postrider.
 *
 * @param gaps the settings that cannot be carried over
 */
record EndpointCopy(Json body, List<Gap> gaps) {
  /** A user and a password become a header, and a fragment is never sent. */
  private static final Pattern URL = Pattern.compile("(?s)(\\w+://)(?:([^/?#]*)@)?([^#]*).*");

  /** How an endpoint is kept from sending what its receiver would refuse. */
  enum Precaution {
    NONE,
    MUTED,
    PAUSED
  }

  record Gap(String what, Precaution precaution) {
    String withPrecaution() {
      return precaution == NONE ? what : what + ", so it is imported " + Text.code(precaution);
    }
  }

  /** Headers that have been set again here do not count as a gap. */
  static EndpointCopy read(
      SvixServer source, String path, Answer application, Answer endpoint, List<String> setAgain) {
    var gaps = new ArrayList<Gap>();
    Optional<String> secret =
        Optional.of(source.get(path + "/secret"))
            .filter(answer -> answer.status() == 200)
            .map(answer -> answer.text("key"))
            .filter(key -> key.startsWith("whsec_"));
    if (secret.isEmpty()) {
      gaps.add(new Gap("its secret cannot be read or is asymmetric, and it gets a new one", MUTED));
    }
    Answer transformation = source.get(path + "/transformation");
    if (transformation.status() == 200
        ? flag(transformation, "enabled")
        : !isAbsent(transformation)) {
      gaps.add(
          new Gap(
              (transformation.status() == 200
                  ? "it has a transformation"
                  : "its transformation cannot be read"),
              MUTED));
    }
    boolean muted = flag(endpoint, "disabled") || !gaps.isEmpty();
    for (String setting : List.of("oauth", "mtls")) {
      Answer config = source.get(path + "/" + setting + "-config");
      if (config.status() == 200 ? flag(config, "enabled") : !isAbsent(config)) {
        gaps.add(new Gap("its " + setting + " settings cannot be read", PAUSED));
      }
    }
    Answer ca = source.get(path + "/ca");
    if (ca.status() == 200 ? text(ca, "cert").isPresent() : !isAbsent(ca)) {
      gaps.add(new Gap("its CA is not copied", PAUSED));
    }
    Optional<Integer> rate = rate(endpoint).or(() -> rate(application));
    if (rate.orElse(0) > Options.MAX_RATE) {
      gaps.add(new Gap("its rate limit is lowered to " + Options.MAX_RATE + " a second", NONE));
    }
    Json headers = headers(source.ok(source.get(path + "/headers")), setAgain, gaps);
    Matcher url = URL.matcher(endpoint.text("url"));
    if (url.matches() && url.group(2) != null) {
      String user =
          URLDecoder.decode(
              url.group(2).replace("+", "%2B").replaceAll("%(?![0-9A-Fa-f]{2})", "%25"), UTF_8);
      headers.put(
          "Authorization",
          "Basic "
              + Base64.getEncoder()
                  .encodeToString((user.contains(":") ? user : user + ":").getBytes(UTF_8)));
    }
    Json body =
        SvixServer.copied(endpoint, "uid", "description", "metadata")
            .put("url", url.replaceFirst("$1$3"))
            // Null is sent explicitly, or the deployment's default would apply.
            .put("channels", raw(field(endpoint, "channels")))
            .put(
                "eventTypes",
                raw(field(endpoint, "eventTypes").or(() -> field(endpoint, "filterTypes"))))
            .put("importedId", endpoint.text("id"))
            .put("secret", secret.orElse(null))
            .put("throttleRate", rate.orElse(null))
            .put("disabled", muted)
            .put("paused", gaps.stream().anyMatch(gap -> gap.precaution() == PAUSED))
            .put("headers", headers);
    return new EndpointCopy(body, gaps);
  }

  static List<String> hidden(Answer headers) {
    return headers.list("sensitive").stream().map(name -> name.json().coerceStringValue()).toList();
  }

  Fields fields() {
    return Fields.of(body.toString());
  }

  /**
   * Returns the settings that have changed since the import. An endpoint that was imported muted
   * may have been enabled since.
   */
  List<String> differences(Answer endpoint, Answer secret, Answer headers) {
    Fields wanted = fields();
    Fields here = Fields.of(endpoint.body());
    Fields own = wanted.object("headers").orElseThrow();
    Fields shown = Fields.of(headers.body()).object("headers").orElseThrow();
    var alike = new LinkedHashMap<String, Boolean>();
    Stream.of("url", "uid")
        .forEach(
            name -> alike.put(name, wanted.optionalText(name).equals(here.optionalText(name))));
    Stream.of("eventTypes", "channels")
        .forEach(name -> alike.put(name, names(wanted, name).equals(names(here, name))));
    alike.put(
        "disabled",
        wanted.flag("disabled").equals(here.flag("disabled"))
            || gaps.stream().anyMatch(gap -> gap.precaution() == MUTED));
    alike.put(
        "rate limit",
        wanted
            .integer("throttleRate", 1, Long.MAX_VALUE)
            .map(rate -> Math.min(rate, Options.MAX_RATE))
            .equals(here.integer("throttleRate", 1, Options.MAX_RATE)));
    alike.put(
        "secret",
        !wanted.hasValue("secret") || wanted.optionalText("secret").equals(text(secret, "key")));
    alike.put(
        "headers", own.without("Authorization").each(own::text).equals(shown.each(shown::text)));
    return alike.keySet().stream().filter(name -> Boolean.FALSE.equals(alike.get(name))).toList();
  }

  private static Json.@Nullable Raw raw(Optional<Answer> value) {
    return value.map(one -> new Json.Raw(one.body())).orElse(null);
  }

  static Optional<Integer> rate(Answer of) {
    return text(of, "throttleRate")
        .or(() -> text(of, "rateLimit"))
        .map(Integer::parseInt)
        .filter(rate -> rate > 0);
  }

  private static Set<String> names(Fields of, String name) {
    return Set.copyOf(of.texts(name, Integer.MAX_VALUE).orElse(List.of()));
  }

  /** Says whether the server lacks the feature. */
  private static boolean isAbsent(Answer answer) {
    return Set.of(404, 405, 501).contains(answer.status());
  }

  private static Json headers(Answer given, List<String> setAgain, List<Gap> gaps) {
    var kept = Json.object();
    Answer values = given.object("headers");
    for (var header : values.json().entries()) {
      String name = header.getKey();
      try {
        ExtraHeaders.checked(Map.of(name, values.text(name)), "svix");
        kept.put(name, values.text(name));
      } catch (Refusal e) {
        gaps.add(new Gap("its header " + Text.quoted(name) + " cannot be set here", PAUSED));
      }
    }
    hidden(given).stream()
        .filter(name -> setAgain.stream().noneMatch(name::equalsIgnoreCase))
        .forEach(
            name ->
                gaps.add(
                    new Gap(
                        "the value of its header " + Text.quoted(name) + " cannot be read",
                        PAUSED)));
    return kept;
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "EndpointCopy" + gaps;
  }
}
