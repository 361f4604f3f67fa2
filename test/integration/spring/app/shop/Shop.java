package shop;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.TextMessage;
import java.io.IOException;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.listener.SimpleMessageListenerContainer;
import org.springframework.stereotype.Component;

/** A listener of each kind. It knows nothing of the add-on. */
@SpringBootApplication(proxyBeanMethods = false)
public class Shop {
  static void work(String listener, String text) {
    String seen = listener + " " + text;
    Main.SEEN.add(seen);
    boolean isFirst = Main.SEEN.stream().filter(seen::equals).count() == 1;
    if (text.equals("bad") || (text.equals("once") && isFirst)) throw new IllegalStateException("no card for <b>Zoë</b>", new IOException("bank is down"));
    if (text.equals("checked")) Shop.<RuntimeException>sneak(new IOException("checked"));
    if (text.equals("huge")) {
      RuntimeException thrown = new RuntimeException("innermost");
      for (int i = 0; i < 50; i++) thrown = new RuntimeException("é\ud83d".repeat(100_000), thrown);
      throw thrown;
    }
  }

  /** Throws a checked exception, as Kotlin may. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void sneak(Throwable thrown) throws T {
    throw (T) thrown;
  }

  static String textOf(Message message) {
    try {
      return ((TextMessage) message).getText();
    } catch (JMSException problem) {
      throw new IllegalStateException(problem);
    }
  }

  @Component
  static class Listeners {
    @JmsListener(id = "billing", destination = "public.billing")
    void charge(String text) {
      work("charge", text);
    }

    @JmsListener(destination = "public.mail", containerFactory = "untransacted")
    void mail(String text) {
      work("mail", text);
    }

    @JmsListener(destination = "public.ledger", containerFactory = "managed")
    void book(String text) {
      work("book", text);
    }

    @JmsListener(destination = "public.prices", containerFactory = "topics")
    void reprice(String text) {
      work("reprice", text);
    }

    @JmsListener(destination = "public.prices", containerFactory = "topics")
    void watch(String text) {
      Main.SEEN.add("watch " + text);
    }
  }

  static class Printer implements MessageListener {
    @Override
    public void onMessage(Message message) {
      work("print", textOf(message));
    }
  }

  @Bean
  DefaultJmsListenerContainerFactory untransacted(ConnectionFactory connections) {
    DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
    factory.setConnectionFactory(connections);
    factory.setReceiveTimeout(200L);
    factory.setErrorHandler(thrown -> Main.SEEN.add("handled " + thrown.getClass().getSimpleName()));
    return factory;
  }

  @Bean
  DefaultJmsListenerContainerFactory topics(ConnectionFactory connections) {
    DefaultJmsListenerContainerFactory factory = untransacted(connections);
    factory.setPubSubDomain(true);
    return factory;
  }

  /** Its containers keep no consumer. */
  @Bean
  DefaultJmsListenerContainerFactory managed(ConnectionFactory connections) {
    DefaultJmsListenerContainerFactory factory = untransacted(connections);
    factory.setTransactionManager(new JmsTransactionManager(connections));
    return factory;
  }

  /** Its error handler throws, so the client delivers the message again. */
  @Bean
  SimpleMessageListenerContainer printing(ConnectionFactory connections) {
    SimpleMessageListenerContainer container = new SimpleMessageListenerContainer();
    container.setConnectionFactory(connections);
    container.setDestinationName("public.print");
    container.setMessageListener(new Printer());
    container.setErrorHandler(thrown -> {
      throw new IllegalStateException(thrown);
    });
    return container;
  }
}
