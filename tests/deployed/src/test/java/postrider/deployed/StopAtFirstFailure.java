package postrider.deployed;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Skips the remaining tests after a failure, in a class whose tests depend on one another. */
final class StopAtFirstFailure implements BeforeEachCallback, TestExecutionExceptionHandler {
  volatile boolean failed;

  @Override
  public void beforeEach(ExtensionContext test) {
    assumeFalse(failed);
  }

  @Override
  public void handleTestExecutionException(ExtensionContext test, Throwable failure)
      throws Throwable {
    failed = true;
    throw failure;
  }
}
