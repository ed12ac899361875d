package postrider.deployed;

import io.micronaut.function.aws.MicronautRequestHandler;
import java.util.Map;

/** The baseline for start-up times: a Micronaut function that does nothing. */
public final class EmptyFunction extends MicronautRequestHandler<Map<String, Object>, String> {
  @Override
  public String execute(Map<String, Object> event) {
    return "";
  }
}
