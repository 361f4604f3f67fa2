package jmsworkbench.junit;

/** The broker could not start, has ended, or refused a request. A wait that times out is an AssertionError instead. */
public final class JmsWorkbenchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  JmsWorkbenchException(String message) {
    super(message);
  }

  JmsWorkbenchException(String message, Throwable cause) {
    super(message, cause);
  }
}
