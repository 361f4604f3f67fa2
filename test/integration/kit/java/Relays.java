package kit;

import jakarta.jms.ConnectionFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.messaging.handler.annotation.SendTo;

/** Listeners that connect late, are slow, and acknowledge each message before they work on it. */
@SpringBootApplication
public class Relays {
  static final Semaphore GATE = new Semaphore(0);
  final List<String> heard = new CopyOnWriteArrayList<>();

  @Bean
  static DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory connections) {
    var factory = new DefaultJmsListenerContainerFactory();
    factory.setConnectionFactory(connections);
    factory.setRecoveryInterval(200L);
    factory.setDestinationResolver((session, name, isTopic) -> {
      dawdle();
      return name.equals("news") ? session.createTopic(name) : session.createQueue(name);
    });
    return factory;
  }

  @JmsListener(destination = "first")
  @SendTo("second")
  String first(String text) {
    dawdle();
    return text;
  }

  @JmsListener(destination = "second", concurrency = "2")
  @SendTo("last")
  String second(String text) {
    dawdle();
    return text;
  }

  @JmsListener(destination = "news")
  void news(String text) {
    dawdle();
    heard.add(text);
  }

  @JmsListener(destination = "gated")
  void waitsAtTheGate(String text) {
    GATE.acquireUninterruptibly();
  }

  private static void dawdle() {
    try {
      Thread.sleep(100);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
