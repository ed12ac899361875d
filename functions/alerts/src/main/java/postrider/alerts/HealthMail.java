package postrider.alerts;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Times;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Health;
import postrider.core.project.Project;

/**
 * The content of a mail, in plain text. No header contains text from a user. The mail contains no
 * URL, because a URL can contain a token.
 */
record HealthMail(List<Endpoint> failing, String subject, String text) {
  static final int MAX_NAMED = 20;
  private static final String KEEPS_ORDER =
      "\nIt keeps order, so later events wait until you retry or skip a failed delivery.";

  /** Matches the characters that could start a new line, or reorder one. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  static HealthMail failing(Project project, List<Endpoint> endpoints) {
    var parts = new ArrayList<String>();
    for (Endpoint one : endpoints.subList(0, Math.min(MAX_NAMED, endpoints.size()))) {
      Health health = one.health();
      String since = Times.format(requireNonNull(health.since()));
      String error = requireNonNull(health.lastError()).code();
      String text = "\nIt has been failing since " + since + ". The last error was " + error + ".";
      parts.add(named(one) + text + (one.isOrdered() ? KEEPS_ORDER : ""));
    }
    if (endpoints.size() > MAX_NAMED) {
      parts.add("More endpoints of this project are failing.");
    }
    parts.add("Each attempt of a delivery says what to fix.");
    return of(
        endpoints,
        endpoints.size() == 1 ? "A webhook endpoint is failing" : "Webhook endpoints are failing",
        project,
        String.join("\n\n", parts));
  }

  static HealthMail working(Project project, Endpoint endpoint) {
    return of(
        List.of(),
        "A webhook endpoint works again",
        project,
        named(endpoint)
            + "\nAn attempt to deliver to it has succeeded, and no other endpoint is failing.");
  }

  static HealthMail noneFailing(Project project) {
    return of(
        List.of(),
        "No webhook endpoint is failing",
        project,
        "Those that were failing work again, or have been disabled or deleted.");
  }

  /** Two mails that report the same outages have the same digest. */
  String digest() {
    return Bytes.hash(
        failing.stream().map(one -> one.id() + " " + one.health().since()).toList().toString());
  }

  private static HealthMail of(
      List<Endpoint> failing, String subject, Project project, String details) {
    String named = "Project: " + plain(project.profile().name()) + " (" + project.id() + ")";
    String next =
        failing.isEmpty()
            ? "You get another mail if one fails again."
            : "If this changes, you get another mail in an hour or later.";
    return new HealthMail(
        failing, subject, String.join("\n\n", subject + ".", named, details, next));
  }

  private static String named(Endpoint endpoint) {
    return "Endpoint: " + plain(endpoint.name()) + " (" + endpoint.id() + ")";
  }

  private static String plain(String text) {
    return UNSAFE.matcher(text).replaceAll(" ");
  }
}
