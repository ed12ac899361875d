package postrider.deployed;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The permissions that the functions' roles grant, in the format that {@link CallRecorder} prints.
 */
final class RolePermissions {
  private static final Pattern OUTPUT =
      Pattern.compile("Outputs\\.(\\w+?)(?:Arn)?\\b\\}?(/index/\\w+)?");

  /**
   * Whether these are used depends on timing. A sweep extends an event's life only after the update
   * that raises the retention. A job records an event only when a delivery has been backlogged for
   * the whole retention.
   */
  private static final Map<String, Set<String>> TIMING_DEPENDENT =
      Map.of(
          "SweeperFunction",
          Set.of("UpdateItem EventsTable"),
          "JobFunction",
          Set.of("PutItem EventsTable"));

  private RolePermissions() {}

  /** Returns, for each function, the permissions that its log does not show in use. */
  static Map<String, Set<String>> unused(Deployment stack) {
    var unused = new TreeMap<String, Set<String>>();
    stack
        .template
        .functions()
        .forEach(
            (name, function) -> {
              Set<String> grants = of(stack.template, name);
              stack.log(name).forEach(line -> grants.remove(line.replaceFirst("^used ", "")));
              grants.removeAll(TIMING_DEPENDENT.getOrDefault(name, Set.of()));
              if (!grants.isEmpty()) {
                unused.put(name, grants);
              }
            });
    return unused;
  }

  /** Leaves out what Lambda uses on the function's behalf: its log, its sources and a VPC. */
  private static Set<String> of(Template template, String name) {
    Template function = template.functions().get(name);
    Set<String> sources = outputs(function.at("Events").fields()).collect(Collectors.toSet());
    var grants = new TreeSet<String>();
    for (Template statement : template.statements(function)) {
      for (String resource : outputs(statement.fields().get("Resource")).toList()) {
        for (Object qualified : statement.list("Action")) {
          String action = qualified.toString().replaceFirst(".*:", "");
          // A function can also send to the queue that it is fed from.
          if (!sources.contains(resource)
              || (action.equals("SendMessage")
                  && !resource.matches("DiscardedQueue|DeadLetterQueue"))) {
            grants.add(action + " " + resource);
          }
        }
      }
    }
    return grants;
  }

  private static Stream<String> outputs(Object part) {
    return OUTPUT
        .matcher(String.valueOf(part))
        .results()
        .map(found -> found.group(1) + requireNonNullElse(found.group(2), ""));
  }
}
