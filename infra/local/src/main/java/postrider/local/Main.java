package postrider.local;

import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import postrider.core.settings.BadSetting;

/** The command line. */
@Command(
    name = "postrider",
    description = "Outbound webhooks, in your own AWS account.",
    subcommands = {DevCommand.class, DemoCommand.class})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main())
            .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure))
            .execute(args));
  }

  /** What the user can mend gets one line. Anything else is a fault, and keeps its stack trace. */
  private static int explain(Exception failure) throws Exception {
    Throwable known =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .filter(cause -> cause instanceof Stop || cause instanceof BadSetting)
            .findFirst()
            .orElseThrow(() -> failure);
    System.err.println(known.getMessage());
    return 1;
  }
}
