package jmsworkbench.junit;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import jmsworkbench.junit.Containers.Container;

/**
 * What only this JVM can know about a broker's listeners. Without a transaction, Spring's polling container acknowledges
 * a message before it calls the listener, so the broker looks idle while the listener works. The threads' stacks show
 * that work with no gap after the acknowledgement, and with no change to the application.
 */
final class ListenerThreads implements AutoCloseable {
  private static final String POLLING = "doReceiveAndExecute";
  private static final Set<String> HAS_MESSAGE = Set.of("afterMessageIsConsumed", "doExecuteListener", "handleListenerException");
  private static final Set<String> BLOCKED = Set.of("wait", "wait0", "park", "parkNanos", "sleep", "sleep0", "sleepNanos0");

  /** One for each broker of this JVM. */
  private static final Set<ListenerThreads> ALL = ConcurrentHashMap.newKeySet();

  private final Containers containers;

  ListenerThreads(Containers containers) {
    this.containers = containers;
    ALL.add(this);
  }

  /** The destinations of the containers that have fewer consumers than they start with. */
  List<String> unconnected() {
    return containers.list().stream()
        .filter(container -> container.threads().stream().filter(ListenerThreads::hasConsumer).count() < container.consumers())
        .map(Container::destination)
        .toList();
  }

  /** The threads that are at work on a message, or may be. One whose container is unknown counts for every broker. */
  Set<Thread> busy() {
    Set<Thread> busy = new HashSet<>();
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      if (isBusy(entry.getValue())) busy.add(entry.getKey());
    }
    for (ListenerThreads other : ALL) {
      if (other != this && !busy.isEmpty()) busy.removeAll(other.threads());
    }
    // Virtual threads are not among all stack traces.
    threads().stream().filter(ListenerThreads::isBusy).forEach(busy::add);
    return busy;
  }

  private Set<Thread> threads() {
    return containers.list().stream().map(Container::threads).flatMap(Collection::stream).collect(Collectors.toSet());
  }

  static boolean isBusy(Thread thread) {
    return isBusy(thread.getStackTrace());
  }

  /** A polling thread is free only while it waits for a message or for a connection. */
  private static boolean isBusy(StackTraceElement[] stack) {
    List<String> methods = methodsOf(stack);
    if (!methods.contains(POLLING)) return false;
    if (methods.stream().anyMatch(HAS_MESSAGE::contains)) return true;
    return !methods.contains("dequeue") && !BLOCKED.contains(methods.get(0));
  }

  private static boolean hasConsumer(Thread thread) {
    List<String> methods = methodsOf(thread.getStackTrace());
    return methods.contains("receiveMessage") || methods.contains("doExecuteListener");
  }

  private static List<String> methodsOf(StackTraceElement[] stack) {
    return Arrays.stream(stack).map(StackTraceElement::getMethodName).toList();
  }

  @Override
  public void close() {
    ALL.remove(this);
  }
}
