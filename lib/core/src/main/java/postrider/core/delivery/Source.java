package postrider.core.delivery;

/** Where a delivery's message comes from. A suspended endpoint is sent only probes. */
public enum Source {
  FRESH,
  SLOW,
  /** The backlog release job queued it. */
  RELEASED,
  PROBE
}
