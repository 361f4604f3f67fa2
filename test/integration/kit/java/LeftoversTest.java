package kit;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Each test leaves the listener in a state that no reset of the broker could mend. */
@JmsWorkbenchTest(timeoutSeconds = 60)
@SpringJUnitConfig(LeftoversTest.Application.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LeftoversTest {
  private static final List<String> ATTEMPTS = new CopyOnWriteArrayList<>();

  /** Once broken, it fails until it is reset, as one does that has cached a closed session. */
  static class Connections extends CachingConnectionFactory {
    volatile boolean broken;
    volatile boolean hasRefused;

    @Override
    public Connection createConnection() throws JMSException {
      if (!broken) return super.createConnection();
      hasRefused = true;
      throw new JMSException("Broken");
    }

    @Override
    public void onException(JMSException lost) {
      broken = true;
      super.resetConnection();
    }

    @Override
    public void resetConnection() {
      broken = false;
      super.resetConnection();
    }
  }

  static class Application {
    @Bean
    Connections connections(TestBroker broker) {
      var target = new ActiveMQConnectionFactory(broker.url());
      target.getRedeliveryPolicy().setInitialRedeliveryDelay(600_000);
      var connections = new Connections();
      connections.setTargetConnectionFactory(target);
      connections.setCacheConsumers(false);
      return connections;
    }

    @Bean
    DefaultMessageListenerContainer container(Connections connections) {
      var container = new DefaultMessageListenerContainer();
      container.setConnectionFactory(connections);
      container.setDestinationName("work");
      container.setSessionTransacted(true);
      container.setReceiveTimeout(100);
      container.setErrorHandler(expected -> {});
      container.setMessageListener((jakarta.jms.MessageListener) message -> {
        boolean isPoison = message.toString().contains("poison");
        ATTEMPTS.add(isPoison ? "poison" : "other");
        if (isPoison) throw new IllegalStateException();
      });
      return container;
    }
  }

  @Autowired Connections connections;

  @Test
  @Order(1)
  void endsWithAMessageInItsRedeliveryDelay(TestBroker broker) {
    broker.send("work", "poison");
    broker.send("work", "behind it");
    while (ATTEMPTS.isEmpty()) Thread.yield();
    assertThat(ATTEMPTS).containsExactly("poison");
  }

  @Test
  @Order(2)
  void getsNeitherAndEndsWithABrokenConnection(TestBroker broker) {
    assertGetsOnlyItsOwn(broker);
    broker.cutConnections();
    while (!connections.hasRefused) Thread.yield();
  }

  @Test
  @Order(3)
  void hasAConnectedListener(TestBroker broker) {
    assertGetsOnlyItsOwn(broker);
  }

  private static void assertGetsOnlyItsOwn(TestBroker broker) {
    ATTEMPTS.clear();
    broker.send("work", "mine");
    broker.awaitIdle();
    assertThat(ATTEMPTS).containsExactly("other");
  }
}
