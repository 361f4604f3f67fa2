package jmsworkbench.junit;

import java.util.List;

/** The listener containers that this JVM runs against one broker. It names no class of Spring, which may be absent. */
interface Containers {
  Containers NONE = List::of;

  /** A container, with the threads that now poll for it. `consumers` is 0 if it is stopped. */
  record Container(String destination, int consumers, List<Thread> threads) {}

  List<Container> list();

  /**
   * Closes the consumers of the running containers, with the messages that they hold, and opens new ones. With
   * `reconnect`, cached connections and sessions are closed too. It waits for listeners that are at work.
   */
  default void restart(boolean reconnect) {}
}
