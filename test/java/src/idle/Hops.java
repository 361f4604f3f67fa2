package idle;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAResource;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.XATransactionId;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/**
 * Applications that pass messages on. Each line of input is "PATTERN URL FROM TO WORK_MS", or "stop" for all of them.
 * A message whose text is "fails once" or "fails" makes the listener throw.
 */
public class Hops {
    private static final Deque<AutoCloseable> running = new ArrayDeque<>();

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; System.out.println("ok")) {
            String[] words = line.split(" ");
            if (words[0].equals("stop")) while (!running.isEmpty()) running.pop().close();
            else new Hops(words[1], words[2], words[3], Long.parseLong(words[4])).start(words[0]);
        }
    }

    private final String url;
    private final Destination from;
    private final Destination to;
    private final long workMs;

    private Hops(String url, String from, String to, long workMs) {
        this.url = url;
        this.from = ActiveMQDestination.createDestination(from, ActiveMQDestination.QUEUE_TYPE);
        this.to = ActiveMQDestination.createDestination(to, ActiveMQDestination.QUEUE_TYPE);
        this.workMs = workMs;
    }

    private void start(String pattern) throws Exception {
        switch (pattern) {
            case "auto" -> listen(Session.AUTO_ACKNOWLEDGE, false);
            case "dups-ok" -> listen(Session.DUPS_OK_ACKNOWLEDGE, false);
            case "transacted" -> listen(Session.SESSION_TRANSACTED, false);
            case "async" -> listen(Session.AUTO_ACKNOWLEDGE, true);
            case "container", "plain-container", "polling-container", "starting-container" -> contain(pattern);
            case "xa" -> pollInXa();
            case "requester" -> request();
            default -> throw new IllegalArgumentException(pattern);
        }
    }

    private Connection connect() throws JMSException {
        Connection connection = new ActiveMQConnectionFactory(url).createConnection();
        running.push(connection);
        connection.start();
        return connection;
    }

    private void work(Message message, Session session, int deliveryMode) throws Exception {
        Thread.sleep(workMs);
        String text = ((TextMessage) message).getText();
        if (text.equals("fails") || text.equals("fails once") && !message.getJMSRedelivered()) throw new Exception(text);
        try (MessageProducer producer = session.createProducer(to)) {
            producer.send(session.createTextMessage(text), deliveryMode, 4, 0);
        }
    }

    private void listen(int mode, boolean sendsAsynchronously) throws JMSException {
        Session session = connect().createSession(mode == Session.SESSION_TRANSACTED, mode);
        Session sending = sendsAsynchronously ? connect().createSession(false, Session.AUTO_ACKNOWLEDGE) : session;
        session.createConsumer(from).setMessageListener(message -> {
            try {
                work(message, sending, sendsAsynchronously ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT);
                if (mode == Session.SESSION_TRANSACTED) session.commit();
            } catch (Exception failure) {
                if (mode != Session.SESSION_TRANSACTED) throw new RuntimeException(failure);
                try {
                    session.rollback();
                } catch (JMSException lost) {
                    throw new RuntimeException(lost);
                }
            }
        });
    }

    private void contain(String pattern) {
        ConnectionFactory factory = new ActiveMQConnectionFactory(url);
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(factory);
        container.setDestination(from);
        container.setReceiveTimeout(pattern.equals("starting-container") ? 1000 : 20);
        // It waits this long after a failed commit, unless an earlier poll has succeeded. Spring's default is 5 s.
        container.setRecoveryInterval(1500);
        container.setSessionTransacted(!pattern.equals("plain-container"));
        // The container then opens a connection, a session and a consumer for each poll.
        if (pattern.equals("polling-container")) container.setTransactionManager(new JmsTransactionManager(factory));
        container.setErrorHandler(failure -> {});
        container.setMessageListener((SessionAwareMessageListener<Message>) (message, session) -> {
            try {
                work(message, session, DeliveryMode.PERSISTENT);
            } catch (Exception failure) {
                throw new RuntimeException(failure);
            }
        });
        container.afterPropertiesSet();
        container.start();
        running.push(container::destroy);
    }

    /** As under a JTA transaction manager, a transaction is open while the consumer waits for a message. */
    private void pollInXa() throws JMSException {
        XAConnection connection = new ActiveMQXAConnectionFactory(url).createXAConnection();
        running.push(connection);
        connection.start();
        XASession session = connection.createXASession();
        MessageConsumer consumer = session.createConsumer(from);
        AtomicBoolean stopped = new AtomicBoolean();
        Thread thread = new Thread(() -> {
            try {
                XAResource resource = session.getXAResource();
                while (!stopped.get()) {
                    XATransactionId xid = new XATransactionId();
                    xid.setGlobalTransactionId(java.util.UUID.randomUUID().toString().getBytes());
                    xid.setBranchQualifier(new byte[] {1});
                    resource.start(xid, XAResource.TMNOFLAGS);
                    Message message = consumer.receive(200);
                    if (message != null) work(message, session, DeliveryMode.PERSISTENT);
                    resource.end(xid, XAResource.TMSUCCESS);
                    if (resource.prepare(xid) == XAResource.XA_RDONLY) continue;
                    Thread.sleep(workMs);
                    resource.commit(xid, false);
                }
            } catch (Exception failure) {
                failure.printStackTrace();
            }
        });
        thread.start();
        running.push(() -> {
            stopped.set(true);
            thread.join();
        });
    }

    /** Asks "stock" about each message, and passes the reply on. */
    private void request() throws JMSException {
        Connection connection = connect();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Session asking = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createConsumer(from).setMessageListener(message -> {
            try {
                TemporaryQueue replies = asking.createTemporaryQueue();
                Message request = asking.createTextMessage(((TextMessage) message).getText());
                request.setJMSReplyTo(replies);
                asking.createProducer(asking.createQueue("stock")).send(request);
                String selector = "JMSCorrelationID = '" + request.getJMSMessageID() + "'";
                try (MessageConsumer consumer = asking.createConsumer(replies, selector)) {
                    work(consumer.receive(60_000), session, DeliveryMode.PERSISTENT);
                }
                replies.delete();
            } catch (Exception failure) {
                throw new RuntimeException(failure);
            }
        });
    }
}
