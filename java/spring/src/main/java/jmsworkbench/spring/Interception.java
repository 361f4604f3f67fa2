package jmsworkbench.spring;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.listener.adapter.AbstractAdaptableMessageListener;
import org.springframework.util.ClassUtils;

/** Stands between a container and its listener. Arguments and exceptions pass through it unchanged. */
final class Interception {
  interface Observer {
    void received(Object message);

    void threw(Object message, Throwable thrown);
  }

  private interface Call {
    Object proceed() throws Throwable;
  }

  private final Object listener;
  private final Observer observer;
  private final Method onMessage;

  private Interception(Object listener, Observer observer) {
    this.listener = listener;
    this.observer = observer;
    // A container prefers the session-aware method too.
    Class<?> type = listener instanceof SessionAwareMessageListener<?>
        ? SessionAwareMessageListener.class
        : ClassUtils.getAllInterfacesAsSet(listener).stream()
            .flatMap(each -> Arrays.stream(each.getMethods()).map(Method::getDeclaringClass))
            .filter(each -> each.getName().endsWith(".jms.MessageListener"))
            .findFirst()
            .orElseThrow();
    onMessage = Arrays.stream(type.getMethods()).filter(each -> Modifier.isAbstract(each.getModifiers())).findFirst().orElseThrow();
  }

  /** Returns what the container is to call in place of the listener. */
  static Object around(Object listener, Observer observer) throws Throwable {
    Interception interception = new Interception(listener, observer);
    boolean isAdapter = listener instanceof AbstractAdaptableMessageListener && !Modifier.isFinal(listener.getClass().getModifiers());
    return isAdapter ? interception.asSubclass() : interception.asLambda();
  }

  /** Code that configures a container may cast its listener to Spring's adapter, so that keeps its class. */
  private Object asSubclass() {
    ProxyFactory factory = new ProxyFactory(listener);
    factory.setProxyTargetClass(true);
    factory.addAdvice((MethodInterceptor) call ->
        call.getMethod().getName().equals("onMessage") ? observe(call.getArguments()[0], call::proceed) : call.proceed());
    return factory.getProxy(listener.getClass().getClassLoader());
  }

  /** A proxy would wrap the checked exceptions that Kotlin and Lombok let a listener throw. A lambda does not. */
  private Object asLambda() throws Throwable {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodType signature = MethodType.methodType(void.class, onMessage.getParameterTypes());
    MethodHandle body = lookup.findVirtual(Interception.class, "onMessage", signature.erase());
    MethodType captures = MethodType.methodType(onMessage.getDeclaringClass(), Interception.class);
    return LambdaMetafactory.metafactory(lookup, "onMessage", captures, signature, body, signature).getTarget().invoke(this);
  }

  void onMessage(Object message) throws Throwable {
    observe(message, () -> invoke(message));
  }

  void onMessage(Object message, Object session) throws Throwable {
    observe(message, () -> invoke(message, session));
  }

  private Object invoke(Object... arguments) throws Throwable {
    try {
      return onMessage.invoke(listener, arguments);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  private Object observe(Object message, Call call) throws Throwable {
    Reflection.quietly(() -> observer.received(message));
    try {
      return call.proceed();
    } catch (Throwable thrown) {
      Reflection.quietly(() -> observer.threw(message, thrown));
      throw thrown;
    }
  }
}
