package postrider.api.http;

import static java.util.Objects.requireNonNullElse;

import io.micronaut.core.annotation.Introspected;
import io.micronaut.http.annotation.QueryValue;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.store.list.PageRequest;

/** The query parameters of every list. */
@Introspected
public record Paging(
    @QueryValue @Schema(minimum = "1", maximum = "100", defaultValue = "50")
        @Nullable Integer limit,
    @QueryValue @Schema(description = "The nextCursor of the page before.")
        @Nullable String cursor) {
  public static Paging of(Map<String, String> query) {
    String limit = query.get("limit");
    if (limit != null && !limit.matches("0*([1-9]\\d?|100)")) {
      throw Refusal.field(
          "limit", "must be an integer from 1 to 100; it is " + Text.quoted(limit) + ".");
    }
    return new Paging(limit == null ? null : Integer.valueOf(limit), query.get("cursor"));
  }

  public PageRequest request() {
    return new PageRequest(requireNonNullElse(limit, 50), cursor);
  }
}
