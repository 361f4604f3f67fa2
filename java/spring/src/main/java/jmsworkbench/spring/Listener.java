package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.get;
import static jmsworkbench.spring.Reflection.read;

import com.grack.nanojson.JsonObject;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.adapter.MessageListenerAdapter;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.util.ClassUtils;

/** One listener container, and what there is to tell of it. */
final class Listener implements Interception.Observer {
  /** The fields in which Spring's caching consumer, pooled-jms's and ActiveMQ's pooled one keep the client's own. */
  private static final List<String> DELEGATES = List.of("target", "messageConsumer", "delegate");
  private static final int MOST_CONSUMERS = 100;
  /** AUTO_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE and Artemis's PRE_ACKNOWLEDGE. */
  private static final Set<Integer> AUTOMATIC_MODES = Set.of(1, 3, 100);

  private final String id = UUID.randomUUID().toString();
  private final Reporter reporter;
  /** An application may drop containers while it runs. */
  private final WeakReference<AbstractMessageListenerContainer> container;
  /** The latest messages that were reported as lost. */
  private final BlockingQueue<String> lostIds = new ArrayBlockingQueue<>(100);
  private WeakReference<Object> interception = new WeakReference<>(null);
  private volatile String className;
  private volatile String method;
  private volatile boolean hasReceived;

  Listener(Reporter reporter, AbstractMessageListenerContainer container) {
    this.reporter = reporter;
    this.container = new WeakReference<>(container);
  }

  /** Null once the application has dropped it. */
  AbstractMessageListenerContainer container() {
    return container.get();
  }

  /** Puts the interception around the container's listener, unless it is there. An application may set a listener at any time. */
  synchronized void intercept() throws Throwable {
    AbstractMessageListenerContainer container = container();
    Object listener = read(container, "messageListener");
    if (listener == null || listener == interception.get()) return;
    noteMethodOf(listener);
    Object around = Interception.around(listener, this);
    interception = new WeakReference<>(around);
    Class<?> type = AbstractMessageListenerContainer.class;
    VarHandle field = MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findVarHandle(type, "messageListener", Object.class);
    field.compareAndSet(container, listener, around);
  }

  private void noteMethodOf(Object listener) {
    Object owner = listener;
    method = "onMessage";
    if (get(read(listener, "handlerMethod"), "getMethod") instanceof java.lang.reflect.Method annotated) {
      className = annotated.getDeclaringClass().getName();
      method = annotated.getName();
      return;
    }
    if (listener instanceof MessageListenerAdapter) {
      owner = get(listener, "getDelegate");
      boolean isListener = owner != listener && ClassUtils.getAllInterfacesAsSet(owner).stream().anyMatch(type -> type.getName().endsWith("MessageListener"));
      if (!isListener) method = (String) get(listener, "getDefaultListenerMethod");
    }
    String name = AopProxyUtils.ultimateTargetClass(owner).getName();
    if (name.contains("$$Lambda")) method = null;
    className = name.split("\\$\\$")[0];
  }

  /** Null unless the container has a listener. */
  JsonObject describe(Link link) {
    AbstractMessageListenerContainer container = container();
    if (container == null || className == null) return null;
    Object destination = read(container, "destination");
    Object topicName = get(destination, "getTopicName");
    Object queueName = get(destination, "getQueueName");
    boolean isNamed = destination instanceof String;
    String name = String.valueOf(isNamed ? destination : Objects.requireNonNullElse(queueName, topicName));
    List<Object> consumers = consumersOf(container);
    return JsonObject.builder()
        .value("id", id)
        .value("className", Reports.cut(className))
        .value("method", Reports.cut(method))
        // ActiveMQ's client takes options after a question mark.
        .value("destination", Reports.cut(name.split("\\?", 2)[0]))
        .value("topic", isNamed ? container.isPubSubDomain() : queueName == null)
        .value("selector", Reports.cut(container.getMessageSelector()))
        .value("namesConsumers", !consumers.isEmpty())
        .array("consumerIds", consumers.stream().map(link::idOf).filter(Objects::nonNull).sorted().limit(MOST_CONSUMERS).toList())
        .done();
  }

  /** Empty where the container keeps no consumers, as under a transaction manager. */
  private static List<Object> consumersOf(AbstractMessageListenerContainer container) {
    boolean polls = container instanceof DefaultMessageListenerContainer;
    if (!(read(container, polls ? "scheduledInvokers" : "consumers") instanceof Collection<?> all)) return List.of();
    // The copy is made without the container's lock. If it fails, the next round makes another.
    return Stream.of(all.toArray()).map(each -> polls ? read(each, "consumer") : each).filter(Objects::nonNull).map(Listener::unwrap).toList();
  }

  private static Object unwrap(Object consumer) {
    return DELEGATES.stream().map(name -> read(consumer, name)).filter(Objects::nonNull).findFirst().map(Listener::unwrap).orElse(consumer);
  }

  @Override
  public void received(Object message) {
    if (!hasReceived) {
      hasReceived = true;
      reporter.announceOver(linkOf(message));
    }
    // With SimpleMessageListenerContainer, an error handler that throws makes the client deliver the message again.
    if (!lostIds.isEmpty() && Boolean.TRUE.equals(get(message, "getJMSRedelivered")) && lostIds.remove(idOf(message))) {
      reporter.send(linkOf(message), () -> Reports.redelivered(id, idOf(message)));
    }
  }

  @Override
  public void threw(Object message, Throwable thrown) {
    reporter.send(linkOf(message), () -> {
      String messageId = idOf(message);
      boolean isLost = acknowledgesRegardless();
      while (isLost && messageId != null && !lostIds.offer(messageId)) lostIds.poll();
      return Reports.threw(id, messageId, isLost, thrown);
    });
  }

  private Link linkOf(Object message) {
    return Link.of(message, get(container(), "getConnectionFactory"));
  }

  private static String idOf(Object message) {
    return (String) get(message, "getJMSMessageID");
  }

  /** Whether a message is acknowledged even though its listener throws. */
  private boolean acknowledgesRegardless() {
    AbstractMessageListenerContainer container = container();
    if (container.isSessionTransacted() || !AUTOMATIC_MODES.contains(container.getSessionAcknowledgeMode())) return false;
    // A database's transaction manager leaves the session as it is. One for JMS or JTA makes it transacted.
    Object manager = read(container, "transactionManager");
    return manager == null || (manager instanceof ResourceTransactionManager && get(manager, "getConnectionFactory") == null);
  }
}
