package jmsworkbench.spring;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Starts the add-on in a Spring Boot application that has Spring JMS, unless {@code jms-workbench.enabled} is false. */
@Configuration(proxyBeanMethods = false)
@Conditional(JmsWorkbenchAutoConfiguration.IsWanted.class)
public class JmsWorkbenchAutoConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static BeanWatcher jmsWorkbenchBeanWatcher(Environment environment) {
    return new BeanWatcher(new Reporter(environment.getProperty("spring.application.name")));
  }

  static final class IsWanted implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return context.getEnvironment().getProperty("jms-workbench.enabled", Boolean.class, true)
          && ClassUtils.isPresent("org.springframework.jms.listener.AbstractMessageListenerContainer", context.getClassLoader());
    }
  }
}
