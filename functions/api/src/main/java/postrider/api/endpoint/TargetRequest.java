package postrider.api.endpoint;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.destination.ClientTls;
import postrider.core.destination.Identity;
import postrider.core.destination.OAuth;
import postrider.core.destination.Target;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;

/**
 * Reads an endpoint's target from a request, with the headers and credentials that are sent to it.
 */
record TargetRequest(Settings settings) {
  /**
   * Where an endpoint's deliveries go, and the credentials to use there.
   *
   * @param url for the kind http, which needs it
   * @param target for the kinds sqs and eventbridge, which need it
   */
  record Given(
      @Schema(maxLength = 2048, example = "https://example.com/webhooks") @Nullable String url,
      @Nullable NewTarget target,
      @Nullable NewClient oauth2,
      @Nullable NewTls tls) {}

  /** A queue or a bus in your own AWS account, and a role there that may write to it. */
  record NewTarget(String arn, String roleArn) {}

  /**
   * An OAuth 2 client. Each request then has a bearer token from the client-credentials grant. The
   * API never returns these values.
   */
  record NewClient(
      String tokenUrl,
      String clientId,
      String clientSecret,
      @Nullable String scope,
      @Nullable String audience) {}

  /** TLS certificates and a key, each in PEM format. The API never returns these values. */
  record NewTls(
      @Nullable String clientCertificate, @Nullable String clientKey, @Nullable String trustedCa) {}

  /** Reads the target. If the body gives none, the current target is kept. */
  Target target(Fields body, Target.Kind kind, Optional<Target> current) {
    refuseFieldsOfOtherKinds(body, kind);
    String field = kind == Target.Kind.HTTP ? "url" : "target";
    if (current.isPresent() && (kind == Target.Kind.PULL || !body.has(field))) {
      return current.get();
    }
    return switch (kind) {
      case HTTP -> Target.Http.checked(body.text("url"), settings.httpHosts());
      case PULL -> new Target.Pull("");
      case SQS, EVENTBRIDGE -> {
        Fields given =
            body.object("target").orElseThrow(() -> body.missing("target")).only("arn", "roleArn");
        yield Target.Aws.checked(
            kind,
            given.text("arn"),
            given.text("roleArn"),
            current.map(now -> ((Target.Aws) now).externalId()).orElse(""));
      }
    };
  }

  Identity.Change identity(Fields body, Instant now) {
    return new Identity.Change(
        OptionsShape.headers(body, settings.headerPrefix()),
        body.object("oauth2")
            .map(given -> oauth2(given).checked(settings.httpHosts()))
            .or(() -> Optional.of(OAuth.NONE).filter(none -> body.has("oauth2"))),
        body.object("tls")
            .map(given -> tls(given).checked(now))
            .or(() -> Optional.of(ClientTls.NONE).filter(none -> body.has("tls"))));
  }

  private static OAuth oauth2(Fields given) {
    given.only(OptionsShape.namesOf(NewClient.class).toArray(String[]::new));
    return new OAuth(
        given.text("tokenUrl"),
        given.text("clientId"),
        given.text("clientSecret"),
        given.optionalText("scope").orElse(null),
        given.optionalText("audience").orElse(null));
  }

  private static ClientTls tls(Fields given) {
    given.only(OptionsShape.namesOf(NewTls.class).toArray(String[]::new));
    return new ClientTls(
        given.optionalText("clientCertificate").orElse(null),
        given.optionalText("clientKey").orElse(null),
        given.optionalText("trustedCa").orElse(null));
  }

  /** Refuses fields that would have no effect on this kind of endpoint. */
  private static void refuseFieldsOfOtherKinds(Fields body, Target.Kind kind) {
    var given =
        new ArrayList<>(
            Stream.of("url", "target", "headers", "oauth2", "tls").filter(body::hasValue).toList());
    Stream.of("captureResponseBody", "circuitBreaker")
        .filter(name -> body.flag(name).orElse(false))
        .forEach(given::add);
    given.removeIf(
        name ->
            kind == Target.Kind.HTTP
                ? !name.equals("target")
                : kind != Target.Kind.PULL && name.matches("target|circuitBreaker"));
    if (!given.isEmpty()) {
      throw Refusal.invalid(
          "An endpoint of the kind " + Text.code(kind) + " has no '" + given.get(0) + "'.");
    }
  }
}
