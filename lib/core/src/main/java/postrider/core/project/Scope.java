package postrider.core.project;

/** Something that a credential may do. */
public enum Scope {
  PUBLISH,
  READ,
  MANAGE,
  PROVISION,
  ERASE;

  /** Provision includes manage, and manage includes read. */
  public boolean holds(Scope other) {
    return switch (other) {
      case READ -> this == READ || holds(MANAGE);
      case MANAGE -> this == MANAGE || this == PROVISION;
      default -> this == other;
    };
  }
}
