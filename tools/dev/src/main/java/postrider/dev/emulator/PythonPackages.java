package postrider.dev.emulator;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import postrider.client.Stop;
import postrider.core.Bytes;

/** Packages from PyPI, installed on first use into a cached virtual environment of their own. */
public final class PythonPackages {
  private PythonPackages() {}

  /** Returns the environment's {@code bin} folder. */
  public static synchronized Path install(String name, String... requirements)
      throws IOException, InterruptedException {
    Path cache = Cache.folder();
    String folder = name + "-" + Bytes.hash(String.join(" ", requirements)).substring(0, 8);
    Path bin = cache.resolve(folder).resolve("bin");
    Path installed = bin.resolve("installed");
    try (FileChannel unused = Cache.lock(folder)) {
      // The link dangles once the Python that it was made with is gone.
      if (!Files.exists(installed) || !Files.exists(bin.resolve("python"))) {
        Path log = cache.resolve(folder + ".log");
        run(
            log,
            "Postrider needs Python: install Python 3.10 or newer with its venv module, and put python3 on PATH.",
            "python3",
            "-c",
            "import sys, venv; assert sys.version_info >= (3, 10); venv.create(sys.argv[1], clear=True, symlinks=True, with_pip=True)",
            cache.resolve(folder).toString());
        System.err.println("Installing " + String.join(" ", requirements) + " into " + cache + ".");
        run(
            log,
            "pip could not install " + name + ". Its output is in " + log + ".",
            Stream.concat(
                    Stream.of(bin.resolve("python").toString(), "-m", "pip", "install"),
                    Stream.of(requirements))
                .toArray(String[]::new));
        Files.createFile(installed);
      }
    }
    return bin;
  }

  private static void run(Path log, String message, String... command) throws InterruptedException {
    try {
      if (new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start()
              .waitFor()
          != 0) {
        throw new Stop(message);
      }
    } catch (IOException e) {
      throw new Stop(message, e);
    }
  }
}
