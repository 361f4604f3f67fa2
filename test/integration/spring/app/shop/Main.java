package shop;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import jakarta.jms.Message;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.config.JmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.SimpleJmsListenerEndpoint;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.adapter.MessagingMessageListenerAdapter;

/** Starts and stops the shop as it is told, so that all tests share one JVM. It answers each line with a line. */
public class Main {
  /** What the listeners and error handlers have seen. */
  static final List<String> SEEN = new java.util.concurrent.CopyOnWriteArrayList<>();
  private static ConfigurableApplicationContext context;

  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) System.out.println(answer(line.split(" ")));
    System.exit(0);
  }

  private static String answer(String[] words) throws Exception {
    switch (words[0]) {
      case "start" -> {
        SEEN.clear();
        List<String> args = new ArrayList<>(List.of(words));
        args.addAll(List.of("--spring.main.banner-mode=off", "--logging.level.root=off"));
        context = SpringApplication.run(Shop.class, args.toArray(String[]::new));
      }
      case "stop" -> context.close();
      case "seen" -> {
        return String.join("|", SEEN.stream().sorted().toList());
      }
      case "send", "publish" -> {
        JmsTemplate template = new JmsTemplate(context.getBean(JmsTemplate.class).getConnectionFactory());
        template.setPubSubDomain(words[0].equals("publish"));
        AtomicReference<Message> sent = new AtomicReference<>();
        template.send(words[1], session -> {
          sent.set(session.createTextMessage(words[2]));
          return sent.get();
        });
        return sent.get().getJMSMessageID();
      }
      case "register" -> {
        SimpleJmsListenerEndpoint endpoint = new SimpleJmsListenerEndpoint();
        endpoint.setId("late");
        endpoint.setDestination(words[1]);
        endpoint.setMessageListener(message -> Shop.work("late", Shop.textOf(message)));
        registry().registerListenerContainer(endpoint, context.getBean("untransacted", JmsListenerContainerFactory.class), true);
      }
      case "cast" -> {
        Object listener = ((AbstractMessageListenerContainer) registry().getListenerContainer("billing")).getMessageListener();
        return String.valueOf(listener instanceof MessagingMessageListenerAdapter);
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "ok";
  }

  private static JmsListenerEndpointRegistry registry() {
    return context.getBean(JmsListenerEndpointRegistry.class);
  }
}
