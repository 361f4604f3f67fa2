package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.get;
import static jmsworkbench.spring.Reflection.quietly;

import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.jms.listener.AbstractMessageListenerContainer;

/** Writes all reports, on one thread of its own, so that a broker that stalls cannot hold a listener. */
final class Reporter {
  /** How often it looks for new connections and consumers. */
  private static final long ROUND_MS = 200;
  /** A report should reach the broker before the rollback that follows it. A listener waits at most this long for that. */
  private static final long LONGEST_WAIT_MS = 1000;
  private static final int MOST_WAITING = 100;

  private record Outgoing(Link link, String report, CountDownLatch written) {}

  private final String applicationName;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final List<Object> factories = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Outgoing> outgoing = new ArrayBlockingQueue<>(MOST_WAITING);
  /** By socket: the reports on the application and its listeners that the broker has. Only the thread uses it. */
  private final Map<Object, Set<String>> announced = new WeakHashMap<>();
  private final Thread thread = new Thread(this::run, "jms-workbench-reporter");
  private volatile boolean isStopped;
  /** Set from a wait that timed out until the thread has caught up. Meanwhile no listener waits. */
  private volatile boolean isBehind;

  Reporter(String applicationName) {
    this.applicationName = applicationName;
    thread.setDaemon(true);
    thread.start();
  }

  void addContainer(AbstractMessageListenerContainer container) throws Throwable {
    if (listeners.stream().anyMatch(known -> known.container() == container)) return;
    Listener listener = new Listener(this, container);
    listeners.add(listener);
    listener.intercept();
  }

  /** A factory of prototype scope would otherwise add up. */
  void addFactory(Object factory) {
    if (factories.size() < 100) factories.add(factory);
  }

  /** The thread is not interrupted, since that would close the application's socket in the middle of a write. */
  void stop() {
    isStopped = true;
  }

  /** Makes sure that the broker knows the listeners, even over a connection that lasts for one message. */
  void announceOver(Link link) {
    send(link, () -> null);
  }

  /** Makes and sends a report if JMS Workbench is connected. Past the limit on waiting reports, it is dropped. */
  void send(Link link, Supplier<String> report) {
    if (isStopped || link == null || link.socket() == null) return;
    CountDownLatch written = new CountDownLatch(1);
    if (!outgoing.offer(new Outgoing(link, report.get(), written)) || isBehind) return;
    try {
      if (!written.await(LONGEST_WAIT_MS, TimeUnit.MILLISECONDS)) isBehind = true;
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    long nextRound = System.nanoTime();
    while (!isStopped) {
      if (System.nanoTime() - nextRound >= 0) {
        quietly(this::round);
        nextRound = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ROUND_MS);
      }
      if (outgoing.isEmpty()) isBehind = false;
      quietly(this::writeNext);
    }
  }

  private void writeNext() throws InterruptedException {
    Outgoing next = outgoing.poll(ROUND_MS, TimeUnit.MILLISECONDS);
    if (next == null) return;
    quietly(() -> announce(List.of(next.link())));
    if (next.report() != null) quietly(() -> write(next.link(), next.report()));
    next.written().countDown();
  }

  private void round() {
    listeners.removeIf(listener -> listener.container() == null);
    List<Object> all = new ArrayList<>(factories);
    for (Listener listener : listeners) {
      quietly(listener::intercept);
      Object factory = get(listener.container(), "getConnectionFactory");
      if (all.stream().noneMatch(known -> known == factory)) all.add(factory);
    }
    List<Link> links = new ArrayList<>();
    for (Object factory : all) quietly(() -> links.addAll(Link.allOf(factory)));
    announce(links);
  }

  /** Tells each socket's broker what it does not know yet. */
  private void announce(List<Link> links) {
    Map<Object, Link> bySocket = new HashMap<>();
    for (Link link : links) quietly(() -> bySocket.put(link.socket(), link));
    bySocket.remove(null);
    bySocket.forEach((socket, link) -> quietly(() -> {
      List<String> reports = reportsFor(link);
      Set<String> known = announced.getOrDefault(socket, Set.of());
      for (String report : reports) if (!known.contains(report)) write(link, report);
      announced.put(socket, new HashSet<>(reports));
    }));
  }

  private List<String> reportsFor(Link link) {
    List<String> reports = new ArrayList<>();
    if (applicationName != null) reports.add(Reports.application(applicationName));
    for (Listener listener : listeners) {
      quietly(() -> {
        JsonObject described = listener.describe(link);
        if (described != null) reports.add(Reports.listener(described));
      });
    }
    return reports;
  }

  private static void write(Link link, String report) throws Exception {
    if (report.length() <= Reports.LONGEST) link.send(report);
  }
}
