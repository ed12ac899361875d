package postrider.deployed;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import postrider.dev.emulator.Emulator;

/**
 * A copy of what {@code sam deploy} reads from the archive, or from a release's checkout. MiniStack
 * has no Java runtime and takes no snapshots, so each zip starts AWS's runtime client.
 */
final class Workspace {
  private static final Path RUNTIME = Path.of("target/lambda-runtime").toAbsolutePath();

  final Path folder;

  private int templatesWritten;
  final Path source;
  private final BiConsumer<Template, Map<String, String>> fix;

  static Workspace ofCurrentCode(Path parent) throws IOException, InterruptedException {
    return new Workspace(
        parent.resolve("today"),
        Archive.unpackInto(parent.resolve("the archive")),
        (template, parameters) -> {},
        CallRecorder.class);
  }

  static Workspace ofRelease(Path parent) throws IOException, InterruptedException {
    return new Workspace(
        parent.resolve("release"),
        Release.LAST.built(),
        Release::resolveParameters,
        JobDelayInterceptor.class);
  }

  private Workspace(
      Path folder, Path source, BiConsumer<Template, Map<String, String>> fix, Class<?> interceptor)
      throws IOException {
    this.folder = folder;
    this.source = source;
    this.fix = fix;
    Template template = read("template.yaml");
    copy("samconfig.toml");
    for (Template nested : template.resources("AWS::Serverless::Application").values()) {
      Template stack = read(nested.text("Location"));
      MiniStackAdapter.adaptNested(stack);
      Files.writeString(withParents(folder.resolve(nested.text("Location"))), stack.yaml());
    }
    String bootstrap = bootstrap(InterceptorJar.write(interceptor, folder));
    for (String zip :
        template.functions().values().stream()
            .map(function -> function.text("CodeUri"))
            .distinct()
            .toList()) {
      try (FileSystem files =
          FileSystems.newFileSystem(copy(zip), Map.of("enablePosixFileAttributes", true))) {
        Files.setPosixFilePermissions(
            Files.writeString(files.getPath("bootstrap"), bootstrap),
            PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
  }

  /** The local mode lets endpoints be on loopback. No parameter can switch it on. */
  void writeTemplate(Emulator emulator, boolean localMode, Map<String, String> parameters)
      throws IOException {
    Template template = read("template.yaml");
    MiniStackAdapter.adapt(template);
    MiniStackAdapter.tagStorage(template, folder.getFileName() + "-" + templatesWritten++);
    MiniStackAdapter.reachByPath(template, emulator);
    fix.accept(template, parameters);
    if (localMode) {
      template.sharedVariables().fields().put("POSTRIDER_MODE", "local");
    }
    Files.writeString(folder.resolve("template.yaml"), template.yaml());
  }

  /**
   * Copies the example that nests the template, and returns its folder. Write the template first.
   */
  Path withShop() throws IOException {
    for (String file : List.of("template.yaml", "samconfig.toml", "src/orders.py")) {
      copy("examples/shop/" + file);
    }
    return folder.resolve("examples/shop");
  }

  /** Returns everything that the function with this handler has printed. */
  List<String> log(String handler) throws IOException {
    Path log = folder.resolve(handler + ".log");
    return Files.exists(log) ? Files.readAllLines(log) : List.of();
  }

  private String bootstrap(Path interceptor) throws IOException {
    return """
        #!/bin/sh
        # With the trailing space, our code still primes, but the runtime client does not wait for a snapshot.
        export AWS_LAMBDA_INITIALIZATION_TYPE='snap-start '
        exec '%s/bin/java' -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx"$AWS_LAMBDA_FUNCTION_MEMORY_SIZE"m \\
          -Dcom.amazonaws.services.lambda.runtime.api.client.runtimeapi.NativeClient.JNI='%s' \\
          --add-opens java.base/java.util=ALL-UNNAMED -cp '%s/*:%s:lib/*' \\
          com.amazonaws.services.lambda.runtime.api.client.AWSLambda "$_HANDLER" >>'%s'/"$_HANDLER".log 2>&1
        """
        .formatted(System.getProperty("java.home"), nativeClient(), RUNTIME, interceptor, folder);
  }

  /**
   * By default, each client unpacks this library to the same path in /tmp, which crashes the
   * others.
   */
  private Path nativeClient() throws IOException {
    String processor = System.getProperty("os.arch").equals("aarch64") ? "aarch_64" : "x86_64";
    String library = "libaws-lambda-jni.linux-" + processor + ".so";
    try (FileSystem jar =
        FileSystems.newFileSystem(
            RUNTIME.resolve("aws-lambda-java-runtime-interface-client.jar"))) {
      return Files.copy(jar.getPath("jni", library), folder.resolve(library));
    }
  }

  private Template read(String file) {
    return Template.read(source.resolve(file).toString());
  }

  private Path copy(String file) throws IOException {
    return Files.copy(source.resolve(file), withParents(folder.resolve(file)));
  }

  private static Path withParents(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return file;
  }
}
