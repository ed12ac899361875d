package postrider.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import postrider.client.Answer;
import postrider.client.Api;

/** Calls the Svix API. Bodies may be written with single quotes. */
public record SvixApi(Api api) {
  public static final String ROOT = "/api/v1";

  public SvixApi as(String token) {
    return new SvixApi(api.as(token));
  }

  public SvixApi withKey(String key) {
    return new SvixApi(api.with("Idempotency-Key", key));
  }

  public Answer get(String path) {
    return send("GET", path, "");
  }

  public Answer post(String path, String body) {
    return send("POST", path, body);
  }

  public Answer send(String method, String path, String body) {
    return api.call(method, ROOT + path, body.replace('\'', '"').getBytes(UTF_8));
  }

  /** Returns one field of every item in a list. The path must already have a query. */
  public List<String> all(String path, String field) {
    var all = new ArrayList<String>();
    for (Answer page = get(path).ok();
        ;
        page = get(path + "&iterator=" + page.text("iterator")).ok()) {
      page.list("data").forEach(item -> all.add(item.text(field)));
      if (page.text("done").equals("true")) {
        return all;
      }
    }
  }
}
