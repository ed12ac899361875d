package postrider.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/**
 * Packs one class into a jar that registers it as an interceptor of every AWS client in the JVM.
 */
final class InterceptorJar {
  private InterceptorJar() {}

  static Path write(Class<?> interceptor, Path folder) throws IOException {
    String name = interceptor.getName();
    String classFile = name.replace('.', '/') + ".class";
    Path file = folder.resolve("interceptor.jar");
    try (var jar = new JarOutputStream(Files.newOutputStream(file))) {
      jar.putNextEntry(new JarEntry("META-INF/MANIFEST.MF"));
      jar.write(("Premain-Class: " + name + "\n").getBytes(UTF_8));
      jar.putNextEntry(
          new JarEntry("software/amazon/awssdk/global/handlers/execution.interceptors"));
      jar.write(name.getBytes(UTF_8));
      jar.putNextEntry(new JarEntry(classFile));
      Files.copy(Path.of("target/test-classes", classFile), jar);
    }
    return file;
  }
}
