package postrider.core.job;

/** What a job is to do. */
public sealed interface Task {
  /** Its name in the API, in logs and in storage. */
  String kind();

  /** Runs fan-out again for all events that were accepted in a period. */
  record Repair(Period period) implements Task {
    @Override
    public String kind() {
      return "repair";
    }
  }
}
