package postrider.runtime;

/**
 * Runs a function's busiest path before SnapStart takes its snapshot, so that the first real call
 * finds the classes loaded. Every instance starts from that snapshot: a primer writes nothing, and
 * fetches no secret.
 */
public interface Primer {
  void prime() throws Exception;
}
