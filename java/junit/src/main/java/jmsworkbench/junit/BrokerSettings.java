package jmsworkbench.junit;

import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.platform.commons.support.AnnotationSupport;

/** What {@link JmsWorkbenchTest} says for a test class. The options are those of the command line. */
record BrokerSettings(List<String> options, Duration timeout) {
  /** A nested class without the annotation has the settings of the class around it. */
  static Optional<BrokerSettings> of(Class<?> testClass) {
    return withEnclosingClasses(testClass).stream()
        .flatMap(type -> AnnotationSupport.findAnnotation(type, JmsWorkbenchTest.class).stream())
        .findFirst()
        .map(BrokerSettings::of);
  }

  static BrokerSettings of(JmsWorkbenchTest annotation) {
    if (annotation.timeoutSeconds() < 1) {
      throw new JmsWorkbenchException("timeoutSeconds of @JmsWorkbenchTest must be 1 or more, but is " + annotation.timeoutSeconds() + ".");
    }
    List<String> options = new ArrayList<>();
    if (!annotation.config().isEmpty()) options.add("--config=" + annotation.config());
    for (String definition : annotation.define()) options.add("--define=" + definition);
    return new BrokerSettings(options, Duration.ofSeconds(annotation.timeoutSeconds()));
  }

  /** The class and, if it is an inner class as {@code @Nested} ones are, those around it from the inside out. */
  static List<Class<?>> withEnclosingClasses(Class<?> testClass) {
    List<Class<?>> classes = new ArrayList<>(List.of(testClass));
    for (Class<?> type = testClass; isInner(type); type = type.getEnclosingClass()) classes.add(type.getEnclosingClass());
    return classes;
  }

  private static boolean isInner(Class<?> type) {
    return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
  }
}
