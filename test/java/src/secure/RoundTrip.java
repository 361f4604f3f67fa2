package secure;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSslConnectionFactory;

/**
 * Each line of input is a URL, a size and perhaps a key store, separated by tabs. It sends itself a message of that size
 * and prints "ok", or else "refused". The trust store is the JVM's, and every password is "changeit".
 */
public class RoundTrip {
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split("\t");
            try (Connection connection = factory(words).createConnection()) {
                connection.start();
                Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                Queue queue = session.createTemporaryQueue();
                String text = "x".repeat(Integer.parseInt(words[1]));
                session.createProducer(queue).send(session.createTextMessage(text));
                String received = ((TextMessage) session.createConsumer(queue).receive(60_000)).getText();
                System.out.println(received.equals(text) ? "ok" : "changed");
            } catch (JMSException e) {
                System.out.println("refused");
            }
        }
        System.exit(0);
    }

    private static ConnectionFactory factory(String[] words) throws Exception {
        if (words.length < 3) return new ActiveMQConnectionFactory(words[0]);
        ActiveMQSslConnectionFactory factory = new ActiveMQSslConnectionFactory(words[0]);
        factory.setTrustStore(System.getProperty("javax.net.ssl.trustStore"));
        factory.setTrustStorePassword("changeit");
        factory.setKeyStore(words[2]);
        factory.setKeyStorePassword("changeit");
        return factory;
    }
}
