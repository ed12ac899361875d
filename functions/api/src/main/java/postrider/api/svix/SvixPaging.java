package postrider.api.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import postrider.core.json.Json;
import postrider.store.list.ListPage;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;

/**
 * One page of a list, as Svix pages. An iterator is an item's position. With a leading "-", it
 * leads back towards the start.
 *
 * @param request in the order of reading, which is the reverse of the list's order when going back
 */
record SvixPaging(PageRequest request, boolean back) {
  /** A function's reply may have 6 MB, in which this text is escaped once more. */
  private static final int MAX_BYTES = 2 << 20;

  /** For a list that takes an {@code order}. */
  static SvixPaging ordered(SvixCall call, String defaultOrder) {
    String order =
        call.matching("order", "(?i)(a|de)scending", "ascending or descending")
            .orElse(defaultOrder);
    return of(call, order.equalsIgnoreCase("ascending"), false);
  }

  /** Newest first. With {@code after} alone, the page is the one next to that time. */
  static SvixPaging timed(SvixCall call) {
    return of(call, false, call.text("after").isPresent() && call.text("before").isEmpty());
  }

  static SvixPaging of(SvixCall call, boolean ascending, boolean startsAtTheEnd) {
    int limit =
        call.matching("limit", "0*([1-9]\\d?|1\\d\\d|2[0-4]\\d|250)", "an integer from 1 to 250")
            .map(Integer::parseInt)
            .orElse(50);
    Optional<String> iterator =
        call.matching("iterator", "-?[0-9a-f]{2,256}", "one that this list has given");
    boolean back = iterator.map(text -> text.startsWith("-")).orElse(startsAtTheEnd);
    return new SvixPaging(
        PageRequest.past(
            iterator.map(text -> text.replace("-", "")).orElse(null), ascending != back, limit),
        back);
  }

  /** Takes the page from a list that is in memory. */
  <T> ListPage<T> pageOf(List<T> all, Function<T, String> position) {
    return Lists.of("", all, position, request);
  }

  /** An item whose view is empty is left out. A page that grows too large ends early. */
  <T> String reply(
      ListPage<T> page, Function<T, String> position, Function<T, Optional<Json>> view) {
    var data = new ArrayList<Json.Raw>();
    String nearest = request.cursor();
    String furthest = request.cursor();
    int taken = 0;
    for (long bytes = 0; taken < page.items().size() && bytes < MAX_BYTES; taken++) {
      T item = page.items().get(taken);
      furthest = position.apply(item);
      nearest = taken == 0 ? furthest : nearest;
      Optional<String> text = view.apply(item).map(Json::toString);
      text.map(Json.Raw::new).ifPresent(data::add);
      bytes += text.map(json -> json.getBytes(UTF_8).length).orElse(0);
    }
    boolean whole = taken == page.items().size();
    if (whole && page.nextCursor() != null) {
      furthest = page.nextCursor();
    }
    if (back) {
      Collections.reverse(data);
    }
    String first = back ? furthest : nearest;
    String backward = first == null ? null : "-" + first;
    // The iterator of an empty page must make progress, in whichever direction the list is read.
    String onward =
        back && data.isEmpty() && page.nextCursor() != null ? backward : back ? nearest : furthest;
    return Json.object()
        .put("data", data)
        .put("iterator", onward)
        .put("prevIterator", backward)
        .put("done", whole && page.nextCursor() == null)
        .toString();
  }
}
