package postrider.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import postrider.api.endpoint.EndpointDefaults;
import postrider.core.Text;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.TrustedRoots;
import postrider.runtime.settings.Variables;

/** Turns the user's environment into the handlers', and checks it before anything is started. */
final class LocalVariables {
  private LocalVariables() {}

  static Map<String, String> from(Variables environment, Mode mode) {
    var variables = new HashMap<>(environment.values());
    variables.keySet().removeIf(name -> !name.startsWith("POSTRIDER_"));
    variables.put("POSTRIDER_MODE", mode.name().toLowerCase(Locale.ROOT));
    environment
        .get(TrustedRoots.VARIABLE)
        .ifPresent(file -> variables.put(TrustedRoots.VARIABLE, pem(file)));
    var given = new Variables(variables);
    var unused = new EndpointDefaults(Settings.from(given), given);
    return variables;
  }

  static Optional<String> adminKey(Variables environment) {
    Optional<String> key = environment.get("POSTRIDER_ADMIN_KEY");
    if (key.isPresent() && !key.get().matches("[!-~]{1,1024}")) {
      throw new BadSetting(
          "POSTRIDER_ADMIN_KEY",
          "must be up to 1024 visible ASCII characters, so that it fits a header");
    }
    return key;
  }

  /** Locally the variable names a file; the handlers take the text. */
  private static String pem(String file) {
    try {
      // The name in front keeps an empty file from counting as an unset variable.
      return file + "\n" + new String(Files.readAllBytes(Path.of(file)), UTF_8);
    } catch (IOException | InvalidPathException e) {
      throw new BadSetting(
          TrustedRoots.VARIABLE,
          "must name a PEM file, and " + Text.quoted(file) + " cannot be read");
    }
  }
}
