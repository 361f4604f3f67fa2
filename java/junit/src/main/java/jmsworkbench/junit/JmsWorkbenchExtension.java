package jmsworkbench.junit;

import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store.CloseableResource;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Behind {@link JmsWorkbenchTest}. A Spring test's broker belongs to its application context, any other to its class. */
final class JmsWorkbenchExtension
    implements BeforeAllCallback, BeforeEachCallback, BeforeTestExecutionCallback, AfterEachCallback, ParameterResolver,
        TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler {
  private static final Namespace NAMESPACE = Namespace.create(JmsWorkbenchExtension.class);
  private static final boolean HAS_SPRING = hasClass("org.springframework.test.context.junit.jupiter.SpringExtension");
  private static final String TURN = "turn";

  @Override
  public void beforeAll(ExtensionContext context) {
    if (!usesSpring(context)) return;
    Class<?> testClass = context.getRequiredTestClass();
    context.getStore(NAMESPACE).put(testClass, new Closing<AutoCloseable>(() -> ContextSlots.release(testClass)));
  }

  @Override
  public void beforeEach(ExtensionContext context) throws InterruptedException {
    RunningBroker broker = brokerOf(context);
    broker.turn.acquire();
    context.getStore(NAMESPACE).put(TURN, broker.turn);
    broker.timeout = BrokerSettings.of(annotated(context).getRequiredTestClass()).orElseThrow().timeout();
    broker.reset(broker.timeout);
  }

  /** Spring may have replaced a dirty context since beforeEach, and a @BeforeEach method may have started listeners. */
  @Override
  public void beforeTestExecution(ExtensionContext context) {
    RunningBroker broker = brokerOf(context);
    broker.awaitConnected(System.nanoTime() + broker.timeout.toNanos());
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Semaphore turn = context.getStore(NAMESPACE).remove(TURN, Semaphore.class);
    if (turn != null) turn.release();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    if (parameter.getParameter().getType() != TestBroker.class) return false;
    // JUnit refuses a parameter that two extensions offer, and Spring offers all of an @Autowired constructor's.
    return !(usesSpring(context) && SpringTests.resolves(parameter, context));
  }

  @Override
  public TestBroker resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return new TestBroker(brokerOf(context));
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
    throw withReportPrinted(context, failure);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
    throw withReportPrinted(context, failure);
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
    throw withReportPrinted(context, failure);
  }

  private static Throwable withReportPrinted(ExtensionContext context, Throwable failure) {
    if (failure instanceof TestAbortedException || failure instanceof WaitTimeoutError) return failure;
    try {
      String test = context.getRequiredTestClass().getSimpleName() + "." + context.getRequiredTestMethod().getName();
      System.err.println("The broker when " + test + " failed:\n" + brokerOf(context).report());
    } catch (RuntimeException noReport) {
      failure.addSuppressed(noReport);
    }
    return failure;
  }

  private static RunningBroker brokerOf(ExtensionContext context) {
    if (usesSpring(context)) return SpringTests.brokerOf(context);
    ExtensionContext owner = annotated(context);
    Class<?> testClass = owner.getRequiredTestClass();
    Closing<?> stored = owner.getStore(NAMESPACE).getOrComputeIfAbsent(
        List.of(testClass, RunningBroker.class),
        key -> new Closing<>(new RunningBroker(BrokerSettings.of(testClass).orElseThrow(), Containers.NONE)),
        Closing.class);
    return (RunningBroker) stored.value();
  }

  /** The context of the nearest class that has the annotation. */
  private static ExtensionContext annotated(ExtensionContext context) {
    boolean isClass = context.getTestMethod().isEmpty();
    if (isClass && AnnotationSupport.isAnnotated(context.getRequiredTestClass(), JmsWorkbenchTest.class)) return context;
    return annotated(context.getParent().orElseThrow());
  }

  private static boolean usesSpring(ExtensionContext context) {
    return HAS_SPRING && SpringTests.isSpringTest(context);
  }

  static boolean hasClass(String name) {
    return JmsWorkbenchExtension.class.getResource("/" + name.replace('.', '/') + ".class") != null;
  }

  /** JUnit closes a stored CloseableResource before version 5.13, and an AutoCloseable since then. */
  private record Closing<T extends AutoCloseable>(T value) implements CloseableResource, AutoCloseable {
    @Override
    public void close() throws Exception {
      value.close();
    }
  }
}
