package waiting;

import jakarta.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * One listener in a process of its own. Arguments: the broker's URL, the destination, the session's mode, and what the
 * listener does: "unstarted", "slow" (never returns), "quick" or "roll-back".
 */
public class Holder {
    public static void main(String[] args) throws Exception {
        Connection connection = new ActiveMQConnectionFactory(args[0]).createConnection();
        int mode = Session.class.getField(args[2]).getInt(null);
        Session session = connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
        String name = args[1];
        Destination from = name.startsWith("topic://") ? session.createTopic(name.substring(8)) : session.createQueue(name);
        session.createConsumer(from).setMessageListener(message -> {
            System.out.println("received");
            try {
                if (args[3].equals("slow")) Thread.sleep(Long.MAX_VALUE);
                if (args[3].equals("roll-back")) session.rollback();
            } catch (InterruptedException | JMSException e) {
                throw new RuntimeException(e);
            }
        });
        if (!args[3].equals("unstarted")) connection.start();
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}
