package mistakes;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Programs that need several sessions or a temporary queue. Each line of input names one, the broker's URL and its
 * arguments. The connections stay open until the input ends.
 */
public class Programs {
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            ConnectionFactory factory = new ActiveMQConnectionFactory(words[1]);
            System.out.println(words[0].equals("subscribe") ? subscribe(factory, words[2]) : request(factory, words[2]));
        }
        System.exit(0);
    }

    private static Connection connect(ConnectionFactory factory) throws JMSException {
        Connection connection = factory.createConnection();
        connection.start();
        return connection;
    }

    private static Session session(Connection connection) throws JMSException {
        return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    /** Two subscribers get one publication. */
    private static String subscribe(ConnectionFactory factory, String how) throws JMSException {
        Connection connection = connect(factory);
        Session first = session(connection);
        Session second = session(how.equals("two-connections") ? connect(factory) : connection);
        Topic news = first.createTopic("news");
        MessageConsumer[] subscribers = {
            first.createConsumer(news), second.createConsumer(news, how.equals("two-selectors") ? "JMSPriority > 0" : "")
        };
        if (how.equals("shared-connection")) first.createConsumer(first.createQueue("orders"));
        first.createProducer(news).send(first.createTextMessage("headline"));
        for (MessageConsumer subscriber : subscribers) subscriber.receive();
        return "received";
    }

    /** A request is answered "in-time", or after its requester has "closed" its connection or "stopped" its consumer. */
    private static String request(ConnectionFactory factory, String when) throws JMSException {
        Connection requester = connect(factory);
        Session asking = session(requester);
        Queue stock = asking.createQueue("stock");
        Message request = asking.createTextMessage("tea?");
        request.setJMSReplyTo(asking.createTemporaryQueue());
        MessageConsumer replies = asking.createConsumer(request.getJMSReplyTo());
        asking.createProducer(stock).send(request);

        Session answering = session(connect(factory));
        Destination replyTo = answering.createConsumer(stock).receive().getJMSReplyTo();
        if (when.equals("closed")) requester.close();
        if (when.equals("stopped")) {
            replies.close();
            // Closing is not answered, so this waits for a command that is.
            asking.createProducer(stock);
        }
        try {
            answering.createProducer(replyTo).send(answering.createTextMessage("yes"));
        } catch (JMSException refused) {
            return "refused";
        }
        if (when.equals("in-time")) {
            replies.receive();
            requester.close();
        }
        return "sent";
    }
}
