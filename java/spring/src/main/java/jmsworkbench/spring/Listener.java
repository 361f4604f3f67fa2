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
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.adapter.MessageListenerAdapter;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.util.ClassUtils;

/** One listener container, and what there is to tell of it. */
final class Listener implements Interception.Observer {
  /** Caching and pooled consumers include the text of the one that they wrap. */
  private static final Pattern CONSUMER_ID = Pattern.compile("(?<=ActiveMQMessageConsumer \\{ value=).{1,200}?(?=, started)");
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
  JsonObject describe() {
    AbstractMessageListenerContainer container = container();
    if (container == null || className == null) return null;
    Object destination = read(container, "destination");
    Object topicName = get(destination, "getTopicName");
    Object queueName = get(destination, "getQueueName");
    boolean isNamed = destination instanceof String;
    String name = String.valueOf(isNamed ? destination : Objects.requireNonNullElse(queueName, topicName));
    return JsonObject.builder()
        .value("id", id)
        .value("className", Reports.cut(className))
        .value("method", Reports.cut(method))
        // ActiveMQ's client takes options after a question mark.
        .value("destination", Reports.cut(name.split("\\?", 2)[0]))
        .value("topic", isNamed ? container.isPubSubDomain() : queueName == null)
        .value("selector", Reports.cut(container.getMessageSelector()))
        .array("consumerIds", consumerIdsOf(container))
        .done();
  }

  /** Empty where the container keeps no consumers, as under a transaction manager, and for Artemis's client. */
  private static List<String> consumerIdsOf(AbstractMessageListenerContainer container) {
    boolean polls = container instanceof DefaultMessageListenerContainer;
    if (!(read(container, polls ? "scheduledInvokers" : "consumers") instanceof Collection<?> all)) return List.of();
    // The copy is made without the container's lock. If it fails, the next round makes another.
    return Stream.of(all.toArray())
        .map(each -> String.valueOf(polls ? read(each, "consumer") : each))
        .flatMap(text -> CONSUMER_ID.matcher(text).results().map(MatchResult::group))
        .sorted()
        .limit(MOST_CONSUMERS)
        .toList();
  }

  @Override
  public void received(Object message) {
    if (!hasReceived) {
      hasReceived = true;
      reporter.announceOver(Link.of(message));
    }
    // With SimpleMessageListenerContainer, an error handler that throws makes the client deliver the message again.
    if (!lostIds.isEmpty() && Boolean.TRUE.equals(get(message, "getJMSRedelivered")) && lostIds.remove(idOf(message))) {
      reporter.send(Link.of(message), () -> Reports.redelivered(id, idOf(message)));
    }
  }

  @Override
  public void threw(Object message, Throwable thrown) {
    reporter.send(Link.of(message), () -> {
      String messageId = idOf(message);
      boolean isLost = acknowledgesRegardless();
      while (isLost && messageId != null && !lostIds.offer(messageId)) lostIds.poll();
      return Reports.threw(id, messageId, isLost, thrown);
    });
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
