package postrider.cli;

import java.util.List;
import java.util.function.UnaryOperator;
import postrider.client.Answer;
import postrider.client.Stop;
import postrider.core.json.Json;

/** Does one thing to several deliveries. One that is refused does not stop the others. */
final class DeliveryActions {
  private DeliveryActions() {}

  /**
   * Returns the exit code.
   *
   * @param describe takes a delivery's path, and returns the text to print for it
   */
  static int run(Remote remote, List<String> ids, String action, UnaryOperator<String> describe) {
    int exitCode = 0;
    for (String id : ids) {
      String path = remote.path("/webhook-deliveries" + Remote.step(id));
      Answer answer = remote.api().post(path + "/" + action, "");
      boolean refused = answer.status() == 404 || answer.status() == 409;
      if (refused) {
        exitCode = Stop.FAILED;
        remote.terminal.note(id + ": " + answer.text("detail"));
      } else {
        answer.ok();
      }
      if (remote.json) {
        remote.terminal.printJson(
            Json.object().put("id", id).put("error", refused ? answer.text("code") : null));
      } else if (!refused) {
        remote.terminal.print(id + " " + describe.apply(path));
      }
    }
    return exitCode;
  }
}
