package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import postrider.dev.Home;
import postrider.dev.emulator.Cache;
import postrider.testing.Program;

/** A release that users upgrade from. It is built from git's history, once. */
enum Release {
  V0_1_0("6c354bb882d13e0e2f7a9e12a115c59ec324426a"),
  V0_2_0("140c7ec6b19f9d352a24020f2a2dad36eda64429");

  static final Release LAST = V0_2_0;

  private final String commit;

  Release(String commit) {
    this.commit = commit;
  }

  /**
   * The last release's template has AWS::LanguageExtensions, which on AWS puts the parameters'
   * values into the functions' properties. MiniStack's does not.
   */
  static void resolveParameters(Template template, Map<String, String> parameters) {
    var values = new HashMap<Object, Object>();
    for (String name : template.at("Parameters").fields().keySet()) {
      String fallback = template.at("Parameters", name).text("Default");
      values.put(Map.of("Ref", name), parameters.getOrDefault(name, fallback));
    }
    template.functions().values().forEach(function -> resolve(function, values));
  }

  private static void resolve(Template part, Map<Object, Object> values) {
    for (var field : part.fields().entrySet()) {
      if (values.containsKey(field.getValue())) {
        field.setValue(values.get(field.getValue()));
      } else if (field.getValue() instanceof Map<?, ?> nested) {
        resolve(Template.of(nested), values);
      }
    }
  }

  /** Returns a checkout in the user's cache, with the functions' zips and the launcher's jars. */
  Path built() throws IOException, InterruptedException {
    String name = "release-" + commit;
    Path folder = Files.createDirectories(Cache.folder().resolve(name));
    try (FileChannel unused = Cache.lock(name)) {
      if (!Files.exists(folder.resolve("built"))) {
        String checkout = Home.file("").toString();
        run(
            folder,
            "The upgrade tests need commit "
                + commit
                + " from git's history. In a shallow clone, run: git fetch --unshallow",
            "git",
            "-C",
            checkout,
            "archive",
            "-o",
            folder.resolve("source.tar").toString(),
            commit);
        String failed = "Could not build the release in " + folder;
        run(folder, failed, "tar", "xf", "source.tar");
        if (this == V0_2_0) {
          // This file keeps Python from writing its cache, which would make the release's launcher
          // build again.
          Files.writeString(folder.resolve("tools/dev/src/main/python/__pycache__"), "");
        }
        // A newer JDK has newer warnings, and a release cannot be changed.
        run(
            folder,
            failed,
            "./mvnw",
            "-q",
            "-B",
            "package",
            "-Dmaven.test.skip",
            "-Dmaven.compiler.failOnWarning=false");
        run(folder, failed, "./postrider", "--help");
        Files.createFile(folder.resolve("built"));
      }
    }
    return folder;
  }

  private static void run(Path folder, String failureMessage, String... command)
      throws IOException, InterruptedException {
    Program run = Program.run(folder, System.getenv(), List.of(command));
    assertThat(run.exitCode()).withFailMessage("%s%n%s", failureMessage, run.output()).isZero();
  }
}
