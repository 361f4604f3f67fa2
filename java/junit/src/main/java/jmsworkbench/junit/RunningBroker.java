package jmsworkbench.junit;

import com.grack.nanojson.JsonObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A broker's process together with the listeners that this JVM runs against it. */
final class RunningBroker implements AutoCloseable {
  private static final long POLL_NANOS = Duration.ofMillis(1).toNanos();

  final BrokerProcess process;
  /** Held for the length of a test, since tests that share a broker would reset it under each other. */
  final Semaphore turn = new Semaphore(1, true);
  /** That of the test class that now uses the broker. */
  volatile Duration timeout;

  private final ListenerThreads listeners;

  RunningBroker(BrokerSettings settings, Supplier<List<ListenerThreads.Container>> containers) {
    process = new BrokerProcess(settings.options());
    listeners = new ListenerThreads(containers);
    timeout = settings.timeout();
  }

  /** The system is idle if no message has moved between two idle moments, and every listener was free in between. */
  void awaitIdle(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    long activity = awaitIdleBroker(timeout.toMillis());
    for (;;) {
      awaitFree(listeners.busy(), deadline);
      awaitConnected(deadline);
      long before = activity;
      activity = awaitIdleBroker(Math.max(1, Duration.ofNanos(deadline - System.nanoTime()).toMillis()));
      if (activity == before) return;
      if (System.nanoTime() > deadline) throw timedOut("Messages were still moving after " + timeout.toMillis() + " ms.");
    }
  }

  private long awaitIdleBroker(long timeoutMs) {
    return process.call("wait", Map.of("idle", true, "timeoutMs", timeoutMs)).getLong("activity");
  }

  /** A listener that is still at work may send after a reset, so the broker is reset again once it has finished. */
  void reset(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    Set<Thread> busy = listeners.busy();
    for (;;) {
      int unfinished = process.call("reset", Map.of()).getInt("unfinished");
      if (unfinished > 0) {
        System.err.println("[jms-workbench] The reset could not take back " + unfinished + " message(s) that a consumer still holds.");
      }
      busy.addAll(listeners.busy());
      if (busy.isEmpty()) break;
      awaitFree(busy, deadline);
      if (System.nanoTime() > deadline) throw timedOut("Listeners kept receiving messages, so the broker could not be reset.");
    }
    awaitConnected(deadline);
  }

  /** A message for a listener that has not yet connected would leave the broker idle, or be lost on a topic. */
  void awaitConnected(long deadline) {
    for (List<String> unconnected; !(unconnected = listeners.unconnected()).isEmpty(); pause()) {
      if (System.nanoTime() > deadline) throw timedOut("The listener for " + String.join(", ", unconnected) + " has not connected.");
    }
  }

  /** Empties the set, as each thread is seen free. */
  private void awaitFree(Set<Thread> busy, long deadline) {
    while (!busy.isEmpty()) {
      if (System.nanoTime() > deadline) {
        throw timedOut("A listener is still at work." + busy.stream().map(RunningBroker::describe).collect(Collectors.joining()));
      }
      pause();
      busy.removeIf(thread -> !ListenerThreads.isBusy(thread));
    }
  }

  private static String describe(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .takeWhile(frame -> !frame.getClassName().startsWith("org.springframework.jms.listener."))
        .map(frame -> "\n    at " + frame)
        .collect(Collectors.joining("", "\n  Thread " + thread.getName(), ""));
  }

  private static void pause() {
    LockSupport.parkNanos(POLL_NANOS);
    if (Thread.currentThread().isInterrupted()) throw new JmsWorkbenchException("Interrupted while waiting for the listeners.");
  }

  WaitTimeoutError timedOut(String problem) {
    return new WaitTimeoutError("Timed out. " + problem + "\n\n" + report());
  }

  String report() {
    JsonObject report = process.call("report", Map.of());
    return report.getString("text");
  }

  @Override
  public void close() {
    listeners.close();
    process.close();
  }
}
