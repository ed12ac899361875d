package postrider.runtime.settings;

/** Which rules apply. Only the local runner can set {@code POSTRIDER_MODE}. */
public enum Mode {
  DEPLOYED,
  /** The deployed rules, except that loopback can be named as an allowed network. */
  STRICT,
  /** Endpoints may be on loopback, over plain HTTP too. */
  LOCAL;

  static Mode from(Variables variables) {
    return switch (variables.get("POSTRIDER_MODE").orElse("deployed")) {
      case "deployed" -> DEPLOYED;
      case "strict" -> STRICT;
      case "local" -> LOCAL;
      default -> throw new BadSetting("POSTRIDER_MODE", "must be deployed, strict or local");
    };
  }
}
