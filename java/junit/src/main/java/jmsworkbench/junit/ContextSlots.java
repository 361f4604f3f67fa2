package jmsworkbench.junit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives each running test class the lowest number that no other has. The number is part of the key of Spring's context
 * cache: classes that run in turn share a context and its broker, and classes that run at once each get their own.
 */
final class ContextSlots {
  private static final Map<Class<?>, Integer> TAKEN = new HashMap<>();

  private ContextSlots() {}

  /** A nested class has the number of the class around it. */
  static synchronized int take(Class<?> testClass) {
    List<Class<?>> classes = BrokerSettings.withEnclosingClasses(testClass);
    for (Class<?> type : classes) {
      if (TAKEN.containsKey(type)) return TAKEN.get(type);
    }
    int slot = 0;
    while (TAKEN.containsValue(slot)) slot++;
    TAKEN.put(testClass, slot);
    return slot;
  }

  static synchronized void release(Class<?> testClass) {
    TAKEN.remove(testClass);
  }
}
