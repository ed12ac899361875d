package postrider.runtime;

import com.amazonaws.services.lambda.runtime.Context;
import java.time.Duration;

/** The time that an invocation has left. */
public interface Deadline {
  /** How long an API call may spend on long work, within API Gateway's timeout of 30 s. */
  Duration API_WORK_TIMEOUT = Duration.ofSeconds(18);

  Duration left();

  static Deadline of(Context invocation) {
    return () -> Duration.ofMillis(invocation.getRemainingTimeInMillis());
  }

  default boolean allows(Duration work) {
    return left().compareTo(work) >= 0;
  }
}
