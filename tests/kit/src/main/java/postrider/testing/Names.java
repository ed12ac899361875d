package postrider.testing;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import postrider.destination.http.Resolver;

/** The tests' resolver. It knows only the names that it is given, and never asks DNS. */
public final class Names implements Resolver {
  private final Map<String, Callable<List<InetAddress>>> answers = new ConcurrentHashMap<>();

  /** The addresses are literals. */
  public void point(String name, String... addresses) {
    answer(
        name,
        () ->
            Stream.of(addresses)
                .map(address -> Unchecked.get(() -> InetAddress.getAllByName(address)[0]))
                .toList());
  }

  public void answer(String name, Callable<List<InetAddress>> answer) {
    answers.put(name, answer);
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    if (!answers.containsKey(name)) {
      throw new UnknownHostException(name);
    }
    return Unchecked.get(answers.get(name));
  }
}
