package jmsworkbench.junit;

import java.util.Arrays;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** The JUnit extension's questions to Spring. The class is loaded only if Spring is on the class path. */
final class SpringTests {
  private SpringTests() {}

  static boolean isSpringTest(ExtensionContext context) {
    if (context.getTestClass().isEmpty()) return false;
    return AnnotationSupport.findRepeatableAnnotations(context.getRequiredTestClass(), ExtendWith.class).stream()
            .anyMatch(extendWith -> Arrays.asList(extendWith.value()).contains(SpringExtension.class))
        || isSpringTest(context.getParent().orElseThrow());
  }

  static RunningBroker brokerOf(ExtensionContext context) {
    return SpringExtension.getApplicationContext(context).getBean(TestBroker.class).broker;
  }

  static boolean resolves(ParameterContext parameter, ExtensionContext context) {
    return new SpringExtension().supportsParameter(parameter, context);
  }
}
