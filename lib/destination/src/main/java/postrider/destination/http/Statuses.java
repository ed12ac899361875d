package postrider.destination.http;

import postrider.core.ErrorCode;
import postrider.core.delivery.Outcome;

/** Says what a receiver's status means. Nothing else in a reply affects the outcome. */
final class Statuses {
  private Statuses() {}

  static Outcome outcome(int status) {
    if (status / 100 == 2) {
      return new Outcome(status, null, null);
    }
    String detail = "The receiver answered " + status + ". " + advice(status);
    return new Outcome(status, ErrorCode.HTTP_STATUS, detail);
  }

  private static String advice(int status) {
    return switch (status) {
      case 401, 403 -> "Check its signing secret, and any firewall or login in front of it.";
      case 404, 405, 410 -> "Check that the URL is right and takes a POST.";
      case 413 -> "Let it take bodies of 256 KiB.";
      case 429 -> "It is limiting the rate of requests.";
      default ->
          status / 100 == 3
              ? "Redirects are not followed: register the final URL."
              : "Only 2xx counts as delivered; its logs should say why.";
    };
  }
}
