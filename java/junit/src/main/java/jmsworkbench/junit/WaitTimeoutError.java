package jmsworkbench.junit;

/** A wait timed out. The message ends with the broker's report. */
final class WaitTimeoutError extends AssertionError {
  private static final long serialVersionUID = 1;

  WaitTimeoutError(String message) {
    super(message);
  }
}
