package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.activemq.autoconfigure.ActiveMQConnectionFactoryCustomizer;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class ShopApplication {
  public static void main(String[] args) {
    SpringApplication.run(ShopApplication.class, args);
  }

  /** The client waits between redeliveries by its own clock, which no broker can advance. */
  @Bean
  ActiveMQConnectionFactoryCustomizer quickRedelivery() {
    return factory -> {
      factory.getRedeliveryPolicy().setInitialRedeliveryDelay(10);
      factory.getRedeliveryPolicy().setRedeliveryDelay(10);
    };
  }
}
