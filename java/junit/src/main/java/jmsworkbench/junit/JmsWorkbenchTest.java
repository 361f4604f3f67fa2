package jmsworkbench.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives a test class a broker that is reset before each test. Constructors, tests and lifecycle methods can take a
 * {@link TestBroker}. In a Spring test, the application's properties point at the broker.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(JmsWorkbenchExtension.class)
public @interface JmsWorkbenchTest {
  /** A broker configuration such as activemq.xml. A relative path starts at the tests' working directory. */
  String config() default "";

  /** Values for the configuration's placeholders, each as {@code NAME=VALUE}. */
  String[] define() default {};

  /** How long a wait may take before it fails the test. Spring alone may wait 10 s before it reconnects a listener. */
  int timeoutSeconds() default 30;
}
