package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.get;

import java.util.List;

/** One of the application's own connections, as a way to the broker. The add-on never opens one. */
interface Link {
  /** What only the JMS Workbench broker says in its handshake. The broker has the same in src/jms/listeners.ts. */
  String MARK = "jms-workbench-reports";

  /** Stands for the present socket, and is another object after a reconnect. Null unless JMS Workbench is at its end. */
  Object socket();

  /** Sends nothing unless JMS Workbench is connected. Only the reporter's thread calls this, since it may block. */
  void send(String report) throws Exception;

  /** The id that this link's broker has for a JMS consumer. Null if it is unknown here. */
  String idOf(Object consumer);

  /** The open connections of a factory, below any caching, pooling or delegating ones. */
  static List<Link> allOf(Object factory) {
    for (int depth = 0; factory != null && depth < 10; depth++) {
      if (OpenWireLink.isFactory(factory)) return OpenWireLink.allOf(factory);
      if (CoreLink.isFactory(factory)) return CoreLink.allOf(factory);
      Object target = get(factory, "getTargetConnectionFactory");
      factory = target != null ? target : get(factory, "getConnectionFactory");
    }
    return List.of();
  }

  /**
   * A way to the broker that a message came from, or null. Artemis's message does not know its connection. But the
   * broker confirms a report over Core, so any connection of the factory keeps it ahead of the rollback.
   */
  static Link of(Object message, Object factory) {
    Link own = OpenWireLink.of(message);
    return own != null ? own : allOf(factory).stream().filter(link -> link.socket() != null).findFirst().orElse(null);
  }
}
