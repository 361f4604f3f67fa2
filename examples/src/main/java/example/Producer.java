package example;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Sends orders to a queue. Arguments, all optional: broker URL, queue, count. */
public class Producer {
    private static final List<String> ITEMS = List.of("tea", "coffee", "cocoa", "mate", "rooibos");

    public static void main(String[] args) throws JMSException {
        String url = args.length > 0 ? args[0] : "tcp://localhost:61616";
        String queue = args.length > 1 ? args[1] : "orders";
        int count = args.length > 2 ? Integer.parseInt(args[2]) : 5;

        try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(session.createQueue(queue));
            for (int id = 1; id <= count; id++) {
                String item = ITEMS.get((id - 1) % ITEMS.size());
                TextMessage order = session.createTextMessage("{\"id\":" + id + ",\"item\":\"" + item + "\"}");
                order.setJMSType("order");
                order.setJMSCorrelationID("order-" + id);
                order.setStringProperty("region", id % 2 == 0 ? "US" : "EU");
                order.setIntProperty("quantity", id * 10);
                producer.send(order);
                System.out.println("Sent " + order.getText());
            }
        }
    }
}
