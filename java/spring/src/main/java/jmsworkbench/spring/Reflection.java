package jmsworkbench.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.ReflectionUtils;

/** One jar serves javax.jms, jakarta.jms and two clients, so it reaches all of their types by name. */
final class Reflection {
  private static final Log LOG = LogFactory.getLog("jmsworkbench.spring");

  private Reflection() {}

  /** Calls a getter. Null if the owner is null or has no such method. */
  static Object get(Object owner, String getter) {
    Method method = owner == null ? null : ReflectionUtils.findMethod(owner.getClass(), getter);
    return method == null ? null : invoke(method, owner);
  }

  static Object call(Object owner, String name, Class<?>[] types, Object... arguments) {
    return invoke(Objects.requireNonNull(ReflectionUtils.findMethod(owner.getClass(), name, types), name), owner, arguments);
  }

  private static Object invoke(Method method, Object owner, Object... arguments) {
    ReflectionUtils.makeAccessible(method);
    return ReflectionUtils.invokeMethod(method, owner, arguments);
  }

  /** Reads a field. Null if the owner is null or has no such field. */
  static Object read(Object owner, String name) {
    Field field = owner == null ? null : field(owner, name);
    return field == null ? null : ReflectionUtils.getField(field, owner);
  }

  static Field field(Object owner, String name) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    if (field != null) ReflectionUtils.makeAccessible(field);
    return field;
  }

  /** The class of this name that the object is an instance of, or null. */
  static Class<?> superclassOf(Object object, String className) {
    Class<?> type = object == null ? null : object.getClass();
    while (type != null && !type.getName().equals(className)) type = type.getSuperclass();
    return type;
  }

  interface Work {
    void run() throws Throwable;
  }

  /** Whatever goes wrong in the add-on must not reach the application. */
  static void quietly(Work work) {
    try {
      work.run();
    } catch (Throwable problem) {
      LOG.debug("The JMS Workbench add-on left something out.", problem);
    }
  }
}
