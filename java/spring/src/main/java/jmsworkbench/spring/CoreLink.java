package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.call;
import static jmsworkbench.spring.Reflection.get;
import static jmsworkbench.spring.Reflection.read;
import static jmsworkbench.spring.Reflection.superclassOf;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A connection of Artemis's client, through one of its sessions. A report is metadata of that session. */
record CoreLink(Object session) implements Link {
  static boolean isFactory(Object factory) {
    return superclassOf(factory, "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory") != null;
  }

  static List<Link> allOf(Object factory) {
    return copyOf(read(get(factory, "getServerLocator"), "factories")).stream()
        .flatMap(connection -> copyOf(read(connection, "sessions")).stream().limit(1))
        .<Link>map(CoreLink::new)
        .toList();
  }

  /** The client guards each of its sets with the set itself. */
  private static List<Object> copyOf(Object set) {
    synchronized (set) {
      return List.copyOf((Collection<?>) set);
    }
  }

  @Override
  public Object socket() {
    if (!(get(session, "getNodeId") instanceof String nodeId) || !nodeId.startsWith(MARK)) return null;
    Object socket = get(session, "getConnection");
    return Boolean.FALSE.equals(get(socket, "isDestroyed")) && Boolean.FALSE.equals(get(session, "isClosed")) ? socket : null;
  }

  /** The client does not know the broker's id for its connection, so the broker puts that in front of this. */
  @Override
  public String idOf(Object consumer) {
    Object core = read(consumer, "consumer");
    Object context = read(core, "sessionContext");
    if (context == null || get(read(core, "session"), "getConnection") != socket()) return null;
    return ":" + get(read(context, "sessionChannel"), "getID") + ":" + get(read(core, "consumerContext"), "getId");
  }

  @Override
  public void send(String report) {
    if (socket() == null) return;
    try {
      call(session, "addMetaData", new Class<?>[] {String.class, String.class}, MARK, report);
    } finally {
      // The client would send its metadata again after a reconnect, to whichever broker.
      Map<?, ?> metadata = (Map<?, ?>) read(session, "metadata");
      synchronized (metadata) {
        metadata.remove(MARK);
      }
    }
  }
}
