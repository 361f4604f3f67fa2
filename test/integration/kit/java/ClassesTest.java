package kit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import jmsworkbench.junit.TestMessage;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import org.springframework.boot.test.context.SpringBootTest;

/** Runs whole test classes, to see how they get along and how they fail. */
class ClassesTest {
  private static final List<String> URLS = new CopyOnWriteArrayList<>();
  private static volatile CyclicBarrier meeting;

  @SpringBootTest
  @JmsWorkbenchTest(timeoutSeconds = 60)
  abstract static class Relaying {
    @Test
    void seesOnlyItsOwnMessage(TestBroker broker) throws Exception {
      URLS.add(broker.url());
      meeting.await(100, SECONDS);
      broker.send("first", getClass().getName());
      broker.awaitIdle();
      meeting.await(100, SECONDS);
      assertThat(broker.sentTo("last")).extracting(TestMessage::text).containsExactly(getClass().getName());
    }
  }

  static class One extends Relaying {}

  static class Two extends Relaying {}

  @SpringBootTest(properties = "another=context")
  static class InAnotherContext extends Relaying {}

  @JmsWorkbenchTest(timeoutSeconds = 60)
  static class TwoMethods {
    @Test
    void one(TestBroker broker) {
      for (int count = 1; count <= 20; count++) {
        broker.send("shared", "text");
        assertThat(broker.sentTo("shared")).hasSize(count);
      }
    }

    @Test
    void two(TestBroker broker) {
      one(broker);
    }
  }

  @JmsWorkbenchTest
  static class Failing {
    @Test
    void fails(TestBroker broker) {
      broker.send("shiping", "lost");
      assertThat(broker.sentTo("shipping")).isNotEmpty();
    }
  }

  @JmsWorkbenchTest(config = "missing.xml")
  static class Misconfigured extends Failing {}

  private static void assertPassed(TestExecutionSummary summary, int tests) {
    for (var failure : summary.getFailures()) throw new AssertionError(failure.getException());
    assertThat(summary.getTestsSucceededCount()).isEqualTo(tests);
  }

  private static Map<String, String> parallel(String methods) {
    String prefix = "junit.jupiter.execution.parallel.";
    return Map.of(prefix + "enabled", "true", prefix + "mode.classes.default", "concurrent", prefix + "mode.default", methods,
        prefix + "config.strategy", "fixed", prefix + "config.fixed.parallelism", "3");
  }

  @Test
  void classesInTurnShareACachedContextAndItsBroker() {
    URLS.clear();
    meeting = new CyclicBarrier(1);
    for (Class<?> type : List.of(One.class, InAnotherContext.class, Two.class)) assertPassed(Launches.run(Map.of(), type), 1);
    assertThat(URLS.get(0)).isEqualTo(URLS.get(2)).isNotEqualTo(URLS.get(1));
  }

  @Test
  void classesAtOnceHaveABrokerEach() {
    URLS.clear();
    meeting = new CyclicBarrier(2);
    assertPassed(Launches.run(parallel("same_thread"), One.class, Two.class), 2);
    assertThat(URLS).doesNotHaveDuplicates();
  }

  @Test
  void concurrentMethodsTakeTurns() {
    assertPassed(Launches.run(parallel("concurrent"), TwoMethods.class), 2);
  }

  @Test
  void aFailedTestPrintsTheReport() {
    PrintStream original = System.err;
    var printed = new ByteArrayOutputStream();
    System.setErr(new PrintStream(printed, true));
    try {
      assertThat(Launches.run(Map.of(), Failing.class).getTestsFailedCount()).isEqualTo(1);
    } finally {
      System.setErr(original);
    }
    assertThat(printed.toString()).contains("Failing.fails", "shiping");
  }

  @Test
  void aMissingConfigurationIsNamed() {
    Throwable failure = Launches.run(Map.of(), Misconfigured.class).getFailures().get(0).getException();
    assertThat(failure).hasMessageContaining("did not start").hasMessageContaining("missing.xml");
  }
}
