package kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import jmsworkbench.junit.TestMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@JmsWorkbenchTest(timeoutSeconds = 60)
@SpringBootTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SpringTest {
  private static TestBroker dirty;
  private final TestBroker broker;
  private final Relays relays;

  @Autowired
  SpringTest(TestBroker broker, Relays relays) {
    this.broker = broker;
    this.relays = relays;
  }

  @Test
  @Order(1)
  void aTopicsListenerHasConnectedWhenTheFirstTestStarts(@Value("${spring.activemq.broker-url}") String url) {
    broker.send("topic://news", "early");
    broker.awaitIdle();
    assertThat(relays.heard).containsExactly("early");
    assertThat(url).isEqualTo(broker.url());
    assertThat(System.getProperty("spring.activemq.broker-url")).isNull();
  }

  @Test
  @Order(2)
  void endsWithMessagesInFlight() {
    for (int number = 0; number < 5; number++) broker.send("first", "left over");
    broker.awaitMessage("second");
  }

  @Test
  @Order(3)
  void startsCleanAndIsNotIdleBetweenHops() {
    broker.send("first", "mine");
    broker.awaitIdle();
    assertThat(broker.sentTo("last")).extracting(TestMessage::text).containsExactly("mine");
  }

  @Test
  @Order(4)
  void aTimeOutNamesTheListenerThatIsStuck() {
    broker.send("gated", "stuck");
    broker.awaitPending("gated", 0);
    try {
      while (!Relays.GATE.hasQueuedThreads()) Thread.yield();
      assertThatThrownBy(() -> broker.within(Duration.ofMillis(500)).awaitIdle())
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("kit.Relays.waitsAtTheGate");
    } finally {
      Relays.GATE.release();
    }
  }

  @Test
  @Order(5)
  void isNotIdleWhileListenersReconnect() {
    broker.cutConnections();
    broker.send("first", "after the cut");
    broker.awaitIdle();
    assertThat(broker.sentTo("last")).hasSize(1);
  }

  @Test
  @Order(6)
  void isNotIdleWhileListenersRecoverFromACrash() {
    broker.crash();
    broker.send("first", "after the crash");
    broker.awaitIdle();
    assertThat(broker.sentTo("last")).hasSize(1);
  }

  @Test
  @Order(7)
  @DirtiesContext
  void dirtiesTheContext() {
    dirty = broker;
    assertThat(relays.heard).isNotEmpty();
  }

  @Nested
  class Inside {
    private TestBroker injected;

    @BeforeEach
    void inject(TestBroker broker) {
      injected = broker;
      broker.send("first", "from the set-up");
    }

    @Test
    void hasANewContextAndBroker() {
      injected.awaitIdle();
      assertThat(broker.sentTo("last")).hasSize(1);
      assertThat(relays.heard).isEmpty();
      assertThatThrownBy(dirty::report).hasMessageContaining("its Spring context was closed");
    }
  }
}
