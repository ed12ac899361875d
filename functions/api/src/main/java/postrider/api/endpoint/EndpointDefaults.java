package postrider.api.endpoint;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.core.Refusal;
import postrider.core.destination.ExtraHeaders;
import postrider.core.endpoint.Options;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;

/** The options and headers that the operator has set for new endpoints. */
@Singleton
public final class EndpointDefaults {
  private static final String VARIABLE = "POSTRIDER_ENDPOINT_DEFAULTS";

  /** A signing secret cannot be a default: all tenants would share it. */
  private record Given(
      @JsonUnwrapped OptionsShape.Signing signing, @JsonUnwrapped OptionsShape.Given options) {}

  private final Options options;
  private final Optional<ExtraHeaders> headers;

  public EndpointDefaults(Settings settings, Variables variables) {
    try {
      Given given = Fields.of(variables.get(VARIABLE).orElse("{}")).as(Given.class);
      options = given.signing().onto(given.options().onto(Options.NONE), settings.headerPrefix());
      headers = given.options().checkedHeaders(settings.headerPrefix());
    } catch (Refusal e) {
      throw new BadSetting(
          VARIABLE,
          "must be a JSON object of endpoint options: " + e.detail().replaceFirst("\\.$", ""));
    }
  }

  public Options options() {
    return options;
  }

  public Optional<ExtraHeaders> headers() {
    return headers;
  }
}
