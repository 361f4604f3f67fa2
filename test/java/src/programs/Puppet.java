package programs;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Several applications in one JVM, each with one session, driven by lines such as "shop send orders tea".
 * Each line gets one answer: "ok", what was received, or "failed: " and the exception.
 */
public class Puppet {
    private final Connection connection;
    private final Session session;
    private MessageConsumer consumer;
    private Message last;

    /** An application named "-" lets the client make up its id. */
    private Puppet(String url, String name, String mode) throws JMSException {
        connection = new ActiveMQConnectionFactory(url).createConnection();
        if (!name.equals("-")) connection.setClientID(name);
        connection.start();
        session = connection.createSession(switch (mode) {
            case "transacted" -> Session.SESSION_TRANSACTED;
            case "client" -> Session.CLIENT_ACKNOWLEDGE;
            default -> Session.AUTO_ACKNOWLEDGE;
        });
    }

    public static void main(String[] args) throws Exception {
        Map<String, Puppet> puppets = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", 4);
            try {
                if (words[1].equals("connect")) puppets.put(words[0], new Puppet(args[0], words[0], words[2]));
                System.out.println(puppets.get(words[0]).obey(words));
            } catch (JMSException error) {
                System.out.println("failed: " + error.toString().lines().findFirst().orElseThrow());
            }
        }
        System.exit(0);
    }

    private String obey(String[] words) throws JMSException {
        switch (words[1]) {
            case "connect" -> { }
            case "send" -> {
                try (MessageProducer producer = session.createProducer(destination(words[2]))) {
                    last = session.createTextMessage(words[3]);
                    producer.send(last);
                }
            }
            case "consume" -> consumer = session.createConsumer(destination(words[2]));
            case "receive" -> {
                last = consumer.receive(60_000);
                return last == null ? "nothing" : ((TextMessage) last).getText();
            }
            case "id" -> {
                return last.getJMSMessageID();
            }
            case "acknowledge" -> last.acknowledge();
            case "commit" -> session.commit();
            case "close" -> connection.close();
            default -> throw new IllegalArgumentException(words[1]);
        }
        return "ok";
    }

    private Destination destination(String name) throws JMSException {
        return name.startsWith("topic://") ? session.createTopic(name.substring(8)) : session.createQueue(name);
    }
}
