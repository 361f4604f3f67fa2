package defaults;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * A client that names no URL, so it gets the default failover one. It keeps one producer and one consumer open,
 * and answers each line: "url", "send TEXT" or "receive".
 */
public class DefaultFactory {
    public static void main(String[] args) throws Exception {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory();
        Connection connection = factory.createConnection();
        connection.start();
        Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
        Queue queue = session.createQueue(args[0]);
        MessageProducer producer = session.createProducer(queue);
        MessageConsumer consumer = session.createConsumer(queue);

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", 2);
            String answer = switch (words[0]) {
                case "url" -> factory.getBrokerURL();
                case "send" -> {
                    producer.send(session.createTextMessage(words[1]));
                    yield "sent";
                }
                case "receive" -> ((TextMessage) consumer.receive()).getText();
                default -> throw new IllegalArgumentException(line);
            };
            session.commit();
            System.out.println(answer);
        }
        connection.close();
    }
}
