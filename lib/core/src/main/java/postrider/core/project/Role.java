package postrider.core.project;

/** What a member, or the holder of a portal link, may do in a project. */
public enum Role {
  EDITOR,
  VIEWER;

  public Scope scope() {
    return this == EDITOR ? Scope.MANAGE : Scope.READ;
  }

  public boolean holds(Scope other) {
    return scope().holds(other);
  }
}
