package postrider.destination.http;

import io.micronaut.context.annotation.Secondary;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Looks up names in DNS. It is never asked about a literal address. */
public interface Resolver {
  List<InetAddress> resolve(String name) throws UnknownHostException;

  /** The machine's own resolver. */
  @Singleton
  @Secondary
  final class Standard implements Resolver {
    @Override
    public List<InetAddress> resolve(String name) throws UnknownHostException {
      return List.of(InetAddress.getAllByName(name));
    }
  }
}
