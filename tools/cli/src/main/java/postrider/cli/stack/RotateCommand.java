package postrider.cli.stack;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import postrider.cli.Terminal;
import postrider.maintenance.KeyRotation;

@Command(
    name = "rotate-data-key",
    description = {
      "Encrypt all secrets under a new data key, while the stack runs. Portal links and minted developer tokens end.",
      "It uses your AWS credentials, and can be stopped and run again."
    })
public final class RotateCommand implements Callable<Integer> {
  @Option(names = "--stack", required = true, paramLabel = "NAME", description = Stack.OPTION)
  String name = "";

  private final Terminal terminal;

  public RotateCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    try (var stack = new Stack(name, terminal.environment());
        var progress = new Progress(terminal)) {
      KeyRotation rotation = stack.beans().getBean(KeyRotation.class);
      var keys = rotation.begin();
      terminal.note(
          "Made a new key. Waiting "
              + KeyRotation.SETTLES_IN.toMinutes()
              + " minutes, until every function uses it.");
      Thread.sleep(KeyRotation.SETTLES_IN.toMillis());
      rotation
          .finish(keys, count -> progress.accept("encrypted anew", count))
          .forEach(
              row ->
                  terminal.print(
                      "WARNING  The row " + row + " is damaged: no key opened it before either."));
    }
    terminal.print("Rotated. The keys before open nothing in the stack any more.");
    return 0;
  }
}
