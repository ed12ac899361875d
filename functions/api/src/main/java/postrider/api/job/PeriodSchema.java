package postrider.api.job;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The times t with {@code since <= t < until}.
 *
 * @param until by default, and at the latest, the job's start
 */
@Schema(name = "Period")
record PeriodSchema(Instant since, @Nullable Instant until) {}
