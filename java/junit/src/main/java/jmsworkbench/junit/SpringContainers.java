package jmsworkbench.junit;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.util.ReflectionUtils;

/** Finds the polling listener containers of an application context, and the threads that Spring keeps in private fields. */
final class SpringContainers implements Containers {
  private final List<JmsListenerEndpointRegistry> registries = new CopyOnWriteArrayList<>();
  private final List<DefaultMessageListenerContainer> beans = new CopyOnWriteArrayList<>();

  /** Beans are noted as they are made, since asking a context for them would wait while it starts or stops. */
  SpringContainers(ConfigurableApplicationContext context) {
    context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof JmsListenerEndpointRegistry registry) registries.add(registry);
        if (bean instanceof DefaultMessageListenerContainer container) beans.add(container);
        return bean;
      }
    });
  }

  @Override
  public List<Container> list() {
    return all().map(SpringContainers::describe).toList();
  }

  @Override
  public void restart(boolean reconnect) {
    List<DefaultMessageListenerContainer> running = all().filter(DefaultMessageListenerContainer::isRunning).toList();
    // Each takes as long as its poll, so they shut down together.
    running.stream()
        .map(container -> CompletableFuture.runAsync(container::shutdown, RunningBroker.OWN_THREAD))
        .toList()
        .forEach(CompletableFuture::join);
    for (DefaultMessageListenerContainer container : running) {
      // The getter's type is in javax or jakarta, so a compiled call would fit only one of them.
      if (reconnect && read(container, "connectionFactory") instanceof SingleConnectionFactory factory) factory.resetConnection();
    }
    for (DefaultMessageListenerContainer container : running) {
      container.initialize();
      container.start();
    }
  }

  private Stream<DefaultMessageListenerContainer> all() {
    return Stream.concat(beans.stream(), registries.stream().flatMap(registry -> registry.getListenerContainers().stream()))
        .filter(DefaultMessageListenerContainer.class::isInstance)
        .map(DefaultMessageListenerContainer.class::cast);
  }

  private static Container describe(DefaultMessageListenerContainer container) {
    String destination = Objects.requireNonNullElseGet(container.getDestinationName(), () -> String.valueOf(read(container, "destination")));
    List<Thread> threads = invokersOf(container).stream()
        .map(invoker -> (Thread) read(invoker, "currentReceiveThread"))
        .filter(Objects::nonNull)
        .toList();
    return new Container(destination, container.isRunning() ? container.getConcurrentConsumers() : 0, threads);
  }

  /** The lock that guards the set differs between versions of Spring, so a copy that met a change is made again. */
  private static List<Object> invokersOf(DefaultMessageListenerContainer container) {
    for (;;) {
      try {
        List<Object> invokers = new ArrayList<>();
        ((Collection<?>) read(container, "scheduledInvokers")).forEach(invokers::add);
        return invokers;
      } catch (ConcurrentModificationException changed) {
        Thread.onSpinWait();
      }
    }
  }

  private static Object read(Object owner, String name) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    if (field == null) {
      throw new JmsWorkbenchException("This version of Spring JMS is not supported: " + owner.getClass().getName() + " has no field " + name + ".");
    }
    ReflectionUtils.makeAccessible(field);
    return ReflectionUtils.getField(field, owner);
  }
}
