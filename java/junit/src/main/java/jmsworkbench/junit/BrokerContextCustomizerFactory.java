package jmsworkbench.junit;

import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/**
 * Gives each application context of a {@link JmsWorkbenchTest} a broker that lives as long as the context. So a cached
 * context finds its broker alive, and its listeners never see the messages of a test with another context.
 */
final class BrokerContextCustomizerFactory implements ContextCustomizerFactory {
  private static final String BEAN = "jmsWorkbenchTestBroker";
  private static final boolean HAS_SPRING_JMS =
      JmsWorkbenchExtension.hasClass("org.springframework.jms.listener.DefaultMessageListenerContainer");

  @Override
  public ContextCustomizer createContextCustomizer(Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    return BrokerSettings.of(testClass).map(settings -> new Customizer(settings, ContextSlots.take(testClass))).orElse(null);
  }

  private record Customizer(BrokerSettings settings, int slot) implements ContextCustomizer {
    @Override
    public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
      // The levels of a @ContextHierarchy share the broker of the top one.
      ApplicationContext parent = context.getParent();
      TestBroker broker = parent != null && parent.containsBean(BEAN) ? parent.getBean(TestBroker.class) : start(context);
      MapPropertySource properties = new MapPropertySource("jms-workbench", Map.copyOf(broker.properties()));
      context.getEnvironment().getPropertySources().addFirst(properties);
    }

    private TestBroker start(ConfigurableApplicationContext context) {
      RunningBroker running = new RunningBroker(settings, HAS_SPRING_JMS ? new SpringContainers(context) : Containers.NONE);
      TestBroker broker = new TestBroker(running);
      DefaultSingletonBeanRegistry beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
      beans.registerSingleton(BEAN, broker);
      // Spring destroys beans in reverse order, so the broker outlives the application's connections.
      beans.registerDisposableBean(BEAN, running::close);
      return broker;
    }

    /** The time-out is left out, so that it does not cost a class its cached context. */
    @Override
    public boolean equals(Object other) {
      return other instanceof Customizer that && slot == that.slot && settings.options().equals(that.settings.options());
    }

    @Override
    public int hashCode() {
      return settings.options().hashCode() + slot;
    }
  }
}
