package postrider.api;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.testing.Tenant;

/** Every kind of credential, by name, for the tests that call every route. */
final class Callers {
  /** Who may call a route besides the admin key, by the names that the test gives its callers. */
  enum Open {
    TO_ANYONE(".*"),
    TO_ANY_CREDENTIAL("(?!nobody).*"),
    TO_NOBODY(""),
    TO_ANY_READER("(own|other|all) (read|manage|provision|editor|viewer).*"),
    TO_READERS_OF_ALL("all (read|manage|provision)"),
    TO_PROVISIONERS_OF_ALL("all provision"),
    TO_READERS(".* (read|manage|provision|editor|viewer).*"),
    TO_MANAGERS(".* (manage|provision|editor).*"),
    TO_PROVISIONERS(".* provision"),
    TO_PUBLISHERS(".* publish"),

    TO_ERASERS(".* erase");

    final String callers;

    Open(String callers) {
      this.callers = callers;
    }

    /** A member's role applies only within their project. In any other they are an outsider. */
    int statusFor(String caller, boolean inProject, int whenAllowed) {
      boolean allowed = caller.equals("admin") || caller.matches(callers);
      if (!allowed && caller.startsWith("nobody")) {
        return 401;
      }
      if (caller.startsWith("other") && inProject) {
        return allowed || (caller.equals("other viewer") && this == TO_MANAGERS) ? 404 : 403;
      }
      return allowed ? whenAllowed : 403;
    }
  }

  private static final List<String> SCOPES =
      List.of("publish", "read", "manage", "provision", "erase");

  private Callers() {}

  /** A key of each scope, and a member and a portal link of each role. */
  static Map<String, Api> of(Tenant tenant, String whose) {
    var all = new LinkedHashMap<String, Api>();
    for (String role : List.of("editor", "viewer")) {
      tenant.post("/members", Json.object().put("subject", whose + role).put("role", role)).ok();
      all.put(whose + " " + role, tenant.api().as(Calls.token(tenant.api(), whose + role)));
      all.put(whose + " " + role + " link", Calls.link(tenant, role));
    }
    SCOPES.forEach(
        scope -> all.put(whose + " " + scope, Calls.keyWith(tenant.api(), tenant, scope)));
    return all;
  }

  /** Returns callers of another project, callers of all projects, and callers of none. */
  static Map<String, Api> strangers(Tenant other) {
    Map<String, Api> all = of(other, "other");
    all.put("nobody", new Api(other.api().url()));
    all.put("nobody who guesses", other.api().as("wrong"));
    SCOPES.forEach(scope -> all.put("all " + scope, Calls.keyWith(other.api(), null, scope)));
    return all;
  }
}
