package postrider.runtime;

import com.amazonaws.services.lambda.runtime.Context;
import java.time.Duration;

/** The time that an invocation has left. */
public interface Deadline {
  /**
   * For an API call's long work. It leaves the time to end before API Gateway gives up, at 30 s.
   */
  Duration WORK_OF_CALL = Duration.ofSeconds(18);

  Duration left();

  static Deadline of(Context invocation) {
    return () -> Duration.ofMillis(invocation.getRemainingTimeInMillis());
  }

  default boolean allows(Duration work) {
    return left().compareTo(work) >= 0;
  }
}
