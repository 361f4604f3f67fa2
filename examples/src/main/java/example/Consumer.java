package example;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Receives from a queue, one transaction per message, until the queue stays empty.
 * Arguments, all optional: broker URL, queue, seconds to wait for a further message.
 */
public class Consumer {
    public static void main(String[] args) throws JMSException {
        String url = args.length > 0 ? args[0] : "tcp://localhost:61616";
        String queue = args.length > 1 ? args[1] : "orders";
        long idleSeconds = args.length > 2 ? Long.parseLong(args[2]) : 3;

        try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
            connection.start();
            Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
            Message message;
            while ((message = consumer.receive(idleSeconds * 1000)) != null) {
                String body = message instanceof TextMessage text ? text.getText() : "a message without text";
                System.out.println("Received " + body + (message.getJMSRedelivered() ? " (redelivered)" : ""));
                // Until this commit the broker keeps the message, and would deliver it again.
                session.commit();
            }
        }
    }
}
