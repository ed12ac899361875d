package postrider.api.access;

import postrider.core.project.ApiKey;
import postrider.core.project.Subject;

/** Whoever presented a valid credential. The text form names them in the audit log. */
public sealed interface Caller {
  record Administrator() implements Caller {
    @Override
    public String toString() {
      return "admin";
    }
  }

  record Developer(Subject subject) implements Caller {
    @Override
    public String toString() {
      return "developer:" + subject;
    }
  }

  record Machine(ApiKey key) implements Caller {
    @Override
    public String toString() {
      return "apiKey:" + key.id();
    }
  }
}
