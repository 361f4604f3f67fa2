// A small Spring project, for the tests of the editor's links to the code.

export const SOURCES = 'shop/src/main/java/com/acme';

export const SHOP = {
  'shop/pom.xml': '<project><artifactId>shop</artifactId></project>\n',
  'shop/src/main/resources/application.properties': 'spring.application.name=shop\nshop.refunds=shop.refunds\n',
  'shop/src/main/resources/application-prod.properties': 'shop.refunds=prod.refunds\n',
  [`${SOURCES}/Queues.java`]: `package com.acme;

public class Queues {
  public static final String ORDERS = "shop.orders";
}
`,
  [`${SOURCES}/Order.java`]: `package com.acme;

public record Order(String item, int quantity) {}
`,
  [`${SOURCES}/Converters.java`]: `package com.acme;

import org.springframework.context.annotation.Bean;
import org.springframework.jms.support.converter.*;

public class Converters {
  @Bean
  MessageConverter json() {
    MappingJackson2MessageConverter converter = new MappingJackson2MessageConverter();
    converter.setTargetType(MessageType.TEXT);
    converter.setTypeIdPropertyName("_type");
    return converter;
  }
}
`,
  [`${SOURCES}/Billing.java`]: `package com.acme;

import org.springframework.jms.annotation.JmsListener;

public class Billing {
  @JmsListener(destination = "shop.orders")
  public void charge(Order order) {
    // The first statement is below.
    System.out.println(order);
  }

  @JmsListener(destination = "\${shop.refunds}")
  public void refund(String text) {
    System.out.println(text);
  }

  @JmsListener(destination = "Consumer.billing.VirtualTopic.stock")
  public void restock(String text) {
    System.out.println(text);
  }
}
`,
  [`${SOURCES}/Checkout.java`]: `package com.acme;

import org.springframework.jms.core.JmsTemplate;

public class Checkout {
  private JmsTemplate jms;

  void buy(Order order) {
    jms.convertAndSend(Queues.ORDERS, order);
    jms.convertAndSend("shop.refund", "typo");
    jms.convertAndSend("shop.elsewhere", "for another service");
    jms.convertAndSend(System.getenv("QUEUE"), order);
    jms.convertAndSend(new org.apache.activemq.command.ActiveMQTopic("VirtualTopic.stock"), "sold");
  }
}
`,
};
