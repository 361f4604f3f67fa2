package jmsworkbench.junit;

import com.grack.nanojson.JsonObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A broker's process together with the listeners that this JVM runs against it. */
final class RunningBroker implements AutoCloseable {
  private static final long POLL_NANOS = Duration.ofMillis(1).toNanos();
  /** A reset restarts listeners that have lost their connection and are not back within this time. */
  private static final long RECONNECT_NANOS = Duration.ofSeconds(2).toNanos();

  /** Runs a task that may never end, without keeping the JVM alive. */
  static final Executor OWN_THREAD = task -> {
    Thread thread = new Thread(task, "jms-workbench-restart");
    thread.setDaemon(true);
    thread.start();
  };

  final BrokerProcess process;
  /** Held for the length of a test, since tests that share a broker would reset it under each other. */
  final Semaphore turn = new Semaphore(1, true);
  /** That of the test class that now uses the broker. */
  volatile Duration timeout;

  private final Containers containers;
  private final ListenerThreads listeners;
  /** Set once the listeners have been seen connected. */
  private volatile boolean hadConnected;

  RunningBroker(BrokerSettings settings, Containers containers) {
    this.containers = containers;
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
    for (boolean hasRestarted = false; ; ) {
      int unfinished = process.call("reset", Map.of()).getInt("unfinished");
      // Only closing a consumer takes away a message in its prefetch buffer or its redelivery delay.
      if (unfinished > 0 && !hasRestarted && !containers.list().isEmpty()) {
        restartListeners(false, deadline);
        hasRestarted = true;
        continue;
      }
      if (unfinished > 0) {
        System.err.println("[jms-workbench] The reset could not take back " + unfinished + " message(s) that a consumer still holds.");
      }
      busy.addAll(listeners.busy());
      if (busy.isEmpty()) break;
      awaitFree(busy, deadline);
      if (System.nanoTime() > deadline) throw timedOut("Listeners kept receiving messages, so the broker could not be reset.");
    }
    // After a lost connection, Spring's CachingConnectionFactory can hand out a closed session for ever.
    if (hadConnected && !connectWithin(RECONNECT_NANOS)) restartListeners(true, deadline);
    awaitConnected(deadline);
  }

  private void restartListeners(boolean reconnect, long deadline) {
    CompletableFuture<Void> restart = CompletableFuture.runAsync(() -> containers.restart(reconnect), OWN_THREAD);
    for (; !restart.isDone(); pause()) {
      if (System.nanoTime() > deadline) throw stillAtWork(listeners.busy());
    }
    restart.join();
  }

  private boolean connectWithin(long nanos) {
    for (long deadline = System.nanoTime() + nanos; !listeners.unconnected().isEmpty(); pause()) {
      if (System.nanoTime() > deadline) return false;
    }
    return true;
  }

  /** A message for a listener that has not yet connected would leave the broker idle, or be lost on a topic. */
  void awaitConnected(long deadline) {
    for (List<String> unconnected; !(unconnected = listeners.unconnected()).isEmpty(); pause()) {
      if (System.nanoTime() > deadline) throw timedOut("The listener for " + String.join(", ", unconnected) + " has not connected.");
    }
    hadConnected = true;
  }

  /** Empties the set, as each thread is seen free. */
  private void awaitFree(Set<Thread> busy, long deadline) {
    while (!busy.isEmpty()) {
      if (System.nanoTime() > deadline) throw stillAtWork(busy);
      pause();
      busy.removeIf(thread -> !ListenerThreads.isBusy(thread));
    }
  }

  private WaitTimeoutError stillAtWork(Set<Thread> busy) {
    return timedOut("A listener is still at work." + busy.stream().map(RunningBroker::describe).collect(Collectors.joining()));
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
