package postrider.jobs;

import java.util.stream.Stream;

/** A position that names a stage of the work by a prefix. The first stage may have none. */
record Stage(String prefix, String cursor) {
  static Stage of(String position, String... prefixes) {
    String prefix = Stream.of(prefixes).filter(position::startsWith).findAny().orElse("");
    return new Stage(prefix, position.substring(prefix.length()));
  }
}
