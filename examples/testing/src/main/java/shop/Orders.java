package shop;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.adapter.JmsResponse;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Component;

/** An order goes from orders to payments to shipping, if another service says that it is in stock. */
@Component
class Orders {
  private final JmsTemplate stock;

  Orders(ConnectionFactory connections) {
    stock = new JmsTemplate(connections);
    stock.setReceiveTimeout(5000);
  }

  @JmsListener(destination = "orders")
  JmsResponse<String> accept(String order) throws JMSException {
    if (!order.contains("\"id\"")) throw new IllegalArgumentException("The order has no id: " + order);
    TextMessage reply = (TextMessage) stock.sendAndReceive("stock.check", session -> session.createTextMessage(order));
    boolean inStock = reply != null && reply.getText().contains("\"ok\": true");
    return JmsResponse.forQueue(order, inStock ? "payments" : "backorders");
  }

  @JmsListener(destination = "payments")
  @SendTo("shipping")
  String pay(String order) {
    return order;
  }
}
