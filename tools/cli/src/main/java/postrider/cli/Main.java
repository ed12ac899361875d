package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import postrider.api.ApiHandler;
import postrider.bench.BenchCommand;
import postrider.cli.stack.RestoreCommand;
import postrider.cli.stack.RotateCommand;
import postrider.client.Stop;
import postrider.core.Refusal;
import postrider.dev.DevCommand;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.exception.SdkException;

/** The command line. */
@Command(
    name = "postrider",
    version = "postrider " + ApiHandler.VERSION,
    description = "Outbound webhooks, in your own AWS account.",
    subcommands = {
      DevCommand.class,
      DemoCommand.class,
      CheckCommand.class,
      PublishCommand.class,
      ListenCommand.class,
      DeliveriesCommand.class,
      RetryCommand.class,
      SkipCommand.class,
      RecoverCommand.class,
      StatsCommand.class,
      EndpointsCommand.class,
      JobsCommand.class,
      EraseCommand.class,
      ProjectsCommand.class,
      MembersCommand.class,
      PortalCommand.class,
      KeysCommand.class,
      TypesCommand.class,
      ImportCommand.class,
      RestoreCommand.class,
      RotateCommand.class,
      BenchCommand.class
    },
    footer = {
      "",
      "Commands that call the API read POSTRIDER_URL and POSTRIDER_KEY.",
      "Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 credential refused,",
      "4 API unreachable or failing."
    })
public final class Main {
  private static final Map<Class<?>, Function<Terminal, ?>> WITH_TERMINAL =
      Map.of(
          Remote.class,
          Remote::new,
          ImportCommand.class,
          ImportCommand::new,
          CheckCommand.class,
          CheckCommand::new,
          RestoreCommand.class,
          RestoreCommand::new,
          RotateCommand.class,
          RotateCommand::new);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Spec @Nullable CommandSpec spec;

  @Command(
      description = "Print a script for bash or zsh. Use it with: source <(postrider completion)")
  void completion() {
    CommandLine all = requireNonNull(spec).commandLine();
    all.getOut().println(AutoComplete.bash("postrider", all));
  }

  public static void main(String[] args) {
    // System.out would hide a full disk or a closed pipe.
    var out = new FileOutputStream(FileDescriptor.out);
    System.exit(
        run(new Terminal(new Variables(System.getenv()), System.in, out, System.err), args));
  }

  public static int run(Terminal terminal, String... args) {
    IFactory factory =
        new IFactory() {
          @Override
          public <K> K create(Class<K> type) throws Exception {
            Function<Terminal, ?> maker = WITH_TERMINAL.get(type);
            return maker == null
                ? CommandLine.defaultFactory().create(type)
                : type.cast(maker.apply(terminal));
          }
        };
    return new CommandLine(new Main(), factory)
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(terminal.out(), true, UTF_8))
        .setErr(new PrintWriter(terminal.err(), true, UTF_8))
        .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, terminal))
        .execute(args);
  }

  /**
   * An error that the user can fix gets one line. Anything else is a fault, and keeps its stack
   * trace.
   */
  private static int explain(Exception failure, Terminal terminal) throws Exception {
    if (failure instanceof FileSystemException file) {
      terminal.note("Cannot use " + file.getFile() + " (" + Stop.reason(file) + ").");
      return Stop.FAILED;
    }
    Throwable known =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .filter(
                cause ->
                    cause instanceof Stop
                        || cause instanceof BadSetting
                        || cause instanceof Refusal
                        || cause instanceof SdkException)
            .findFirst()
            .orElseThrow(() -> failure);
    terminal.note(
        (known instanceof SdkException ? "A call to AWS failed: " : "")
            + requireNonNull(known.getMessage()));
    return known instanceof Stop stop ? stop.exitCode() : Stop.FAILED;
  }
}
