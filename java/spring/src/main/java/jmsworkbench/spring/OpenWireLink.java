package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.call;
import static jmsworkbench.spring.Reflection.get;
import static jmsworkbench.spring.Reflection.read;
import static jmsworkbench.spring.Reflection.superclassOf;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.springframework.util.ClassUtils;

/** A connection of ActiveMQ's client. A report is a ControlCommand, which needs no session and has no answer. */
record OpenWireLink(Object connection) implements Link {
  /** By BrokerInfo: the failover client's socket that it came over. */
  private static final Map<Object, WeakReference<Object>> GREETED_OVER = new WeakHashMap<>();

  static boolean isFactory(Object factory) {
    return superclassOf(factory, "org.apache.activemq.ActiveMQConnectionFactory") != null;
  }

  static List<Link> allOf(Object factory) {
    List<?> connections = (List<?>) read(read(factory, "factoryStats"), "connections");
    return connections.stream().<Link>map(OpenWireLink::new).toList();
  }

  static Link of(Object message) {
    boolean isActiveMq = superclassOf(message, "org.apache.activemq.command.Message") != null;
    return isActiveMq ? new OpenWireLink(get(message, "getConnection")) : null;
  }

  @Override
  public Object socket() {
    Object brokerInfo = get(connection, "getBrokerInfo");
    if (!MARK.equals(get(brokerInfo, "getNetworkProperties"))) return null;
    // The client itself tells the broker its client id first, and only then does the broker know the connection.
    if (!Boolean.TRUE.equals(read(connection, "isConnectionInfoSentToBroker"))) return null;
    Object failover = failover();
    if (failover == null) return Boolean.TRUE.equals(get(connection, "isTransportFailed")) ? null : brokerInfo;
    // Just after a failover the BrokerInfo is still that of the broker before.
    Object transport = get(failover, "getConnectedTransport");
    if (transport == null) return null;
    synchronized (GREETED_OVER) {
      return GREETED_OVER.computeIfAbsent(brokerInfo, key -> new WeakReference<>(transport)).get() == transport ? brokerInfo : null;
    }
  }

  @Override
  public void send(String report) throws Exception {
    Object command = load("org.apache.activemq.command.ControlCommand").getConstructor().newInstance();
    call(command, "setCommand", new Class<?>[] {String.class}, report);
    Object failover = failover();
    if (failover == null) {
      if (socket() != null) write(get(connection, "getTransport"), command);
      return;
    }
    // The failover transport would wait for any broker, with a lock that the application needs. So write below it.
    synchronized (read(failover, "reconnectMutex")) {
      if (socket() != null) write(get(failover, "getConnectedTransport"), command);
    }
  }

  @Override
  public String idOf(Object consumer) {
    return superclassOf(consumer, "org.apache.activemq.ActiveMQMessageConsumer") == null ? null : get(consumer, "getConsumerId").toString();
  }

  private static void write(Object transport, Object command) {
    call(transport, "oneway", new Class<?>[] {Object.class}, command);
  }

  private Object failover() {
    Class<?> type = load("org.apache.activemq.transport.failover.FailoverTransport");
    return call(get(connection, "getTransport"), "narrow", new Class<?>[] {Class.class}, type);
  }

  private Class<?> load(String className) {
    return ClassUtils.resolveClassName(className, connection.getClass().getClassLoader());
  }
}
