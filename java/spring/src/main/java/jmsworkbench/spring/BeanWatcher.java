package jmsworkbench.spring;

import static jmsworkbench.spring.Reflection.quietly;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.util.ClassUtils;

/** Hands an application's listener containers and connection factories to the reporter. It replaces no bean. */
final class BeanWatcher implements BeanPostProcessor, PriorityOrdered, DisposableBean {
  private final Reporter reporter;

  BeanWatcher(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Other post-processors may hide a bean behind a proxy. */
  @Override
  public int getOrder() {
    return Ordered.LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    quietly(() -> {
      if (bean instanceof JmsListenerEndpointRegistry registry) watch(registry);
      else if (bean instanceof AbstractMessageListenerContainer container) reporter.addContainer(container);
      else if (isConnectionFactory(bean)) reporter.addFactory(bean);
    });
    return bean;
  }

  private static boolean isConnectionFactory(Object bean) {
    return ClassUtils.getAllInterfacesAsSet(bean).stream().anyMatch(type -> type.getName().endsWith(".jms.ConnectionFactory"));
  }

  /** A registry may start a container as soon as it has made it. Putting it into this map is the only step in between. */
  private void watch(JmsListenerEndpointRegistry registry) throws IllegalAccessException {
    Map<Object, Object> containers = new ConcurrentHashMap<>() {
      @Override
      public Object put(Object id, Object added) {
        if (added instanceof AbstractMessageListenerContainer container) quietly(() -> reporter.addContainer(container));
        return super.put(id, added);
      }
    };
    ((Map<?, ?>) Reflection.read(registry, "listenerContainers")).forEach(containers::put);
    Reflection.field(registry, "listenerContainers").set(registry, containers);
  }

  @Override
  public void destroy() {
    reporter.stop();
  }
}
