package postrider.api.svix;

import java.util.List;
import java.util.Optional;
import postrider.core.Text;
import postrider.core.delivery.Attempt;
import postrider.core.delivery.Delivery;
import postrider.core.json.Json;

/** Svix's statuses, by their numbers. Postrider never reports SENDING or CANCELED. */
enum SvixStatus {
  SUCCESS,
  PENDING,
  FAIL,
  SENDING,
  CANCELED;

  static Optional<SvixStatus> asked(SvixCall call) {
    return call.matching("status", "[0-4]", "a number from 0 to 4")
        .map(number -> List.of(values()).get(Integer.parseInt(number)));
  }

  static SvixStatus of(Delivery delivery) {
    return switch (delivery.status()) {
      case DELIVERED -> SUCCESS;
      case PENDING -> PENDING;
      case FAILED -> FAIL;
    };
  }

  static SvixStatus of(Attempt attempt) {
    return attempt.outcome().error() == null ? SUCCESS : FAIL;
  }

  static Json added(Json view, Delivery delivery) {
    return of(delivery).added(view).put("nextAttempt", delivery.nextAttemptAt().orElse(null));
  }

  Json added(Json view) {
    return view.put("status", List.of(values()).indexOf(this)).put("statusText", Text.code(this));
  }
}
