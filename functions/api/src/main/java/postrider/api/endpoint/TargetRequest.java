package postrider.api.endpoint;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.endpoint.ClientTls;
import postrider.core.endpoint.Identity;
import postrider.core.endpoint.OAuth;
import postrider.core.endpoint.Target;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;
import postrider.store.endpoint.EndpointCodec;

/** How an endpoint is reached, as the API is given it: its target, and what it shows a server. */
record TargetRequest(Settings settings) {
  /**
   * For OpenAPI, and for the names of the fields.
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
   * Each request then has a bearer token, got by the client-credentials grant. It is never read
   * back.
   */
  record NewClient(
      String tokenUrl,
      String clientId,
      String clientSecret,
      @Nullable String scope,
      @Nullable String audience) {}

  /** Each as PEM. It is never read back. */
  record NewTls(
      @Nullable String clientCertificate, @Nullable String clientKey, @Nullable String trustedCa) {}

  /** What is left out stays as it is in the present one, if there is one. */
  Target target(Fields body, Target.Kind kind, Optional<Target> present) {
    refuseOthers(body, kind);
    String field = kind == Target.Kind.HTTP ? "url" : "target";
    if (present.isPresent() && (kind == Target.Kind.PULL || !body.has(field))) {
      return present.get();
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
            present.map(now -> ((Target.Aws) now).externalId()).orElse(""));
      }
    };
  }

  Identity.Change identity(Fields body, Instant now) {
    return new Identity.Change(
        OptionsShape.headers(body, settings.headerPrefix()),
        body.object("oauth2")
            .map(given -> EndpointCodec.oauth2(given).checked(settings.httpHosts()))
            .or(() -> Optional.of(OAuth.NONE).filter(none -> body.has("oauth2"))),
        body.object("tls")
            .map(given -> EndpointCodec.tls(given).checked(now))
            .or(() -> Optional.of(ClientTls.NONE).filter(none -> body.has("tls"))));
  }

  /** They would do nothing. */
  private static void refuseOthers(Fields body, Target.Kind kind) {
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
