package corpus;

import jakarta.jms.*;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/** What the programs of the corpus share: connections that stay open to the end, and a count of handled messages. */
abstract class Client {
    /** Longer than the 10 s after which findings take something for stuck. */
    static final long SLOW_MS = 13_000;
    static final long TIMEOUT_MS = 60_000;

    static final String CLIENT = System.getProperty("client", "classic");
    static final boolean CORE = CLIENT.equals("core");

    interface Handler {
        void handle(Message message) throws Exception;
    }

    String url;
    final Semaphore handled = new Semaphore(0);
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T closeAtEnd(T resource) {
        open.push(resource);
        return resource;
    }

    Void close() throws Exception {
        for (AutoCloseable resource : open) resource.close();
        return null;
    }

    ConnectionFactory factory() {
        return CORE ? (ConnectionFactory) artemis("ActiveMQConnectionFactory", url) : new ActiveMQConnectionFactory(url);
    }

    static Queue queue(String name) {
        return CORE ? (Queue) artemis("ActiveMQQueue", name) : new ActiveMQQueue(name);
    }

    static Topic topic(String name) {
        return CORE ? (Topic) artemis("ActiveMQTopic", name) : new ActiveMQTopic(name);
    }

    /** Artemis's client is on the class path only when it is used. */
    private static Object artemis(String className, String argument) {
        try {
            Class<?> type = Class.forName("org.apache.activemq.artemis.jms.client." + className);
            return type.getConstructor(String.class).newInstance(argument);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    /** A session on a started connection of its own. */
    Session session(int mode) throws JMSException {
        Connection connection = closeAtEnd(factory().createConnection());
        connection.start();
        return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    /** Sends "message 0", "message 1" and so on, over a connection that is closed afterwards. */
    void send(Destination destination, int count, long pauseMs, Handler prepare) throws Exception {
        try (Connection connection = factory().createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(destination);
            for (int i = 0; i < count; i++) {
                Message message = session.createTextMessage("message " + i);
                message.setIntProperty("number", i);
                prepare.handle(message);
                producer.send(message);
                Thread.sleep(pauseMs);
            }
        }
    }

    void send(Destination destination, int count) throws Exception {
        send(destination, count, 0, message -> {});
    }

    /** Keeps messages coming for longer than SLOW_MS, and returns how many it sent. */
    int trickle(Destination destination, Handler prepare) throws Exception {
        send(destination, 20, SLOW_MS / 19, prepare);
        return 20;
    }

    /** Counts each message that the handler returns from. */
    MessageListener counting(Handler handler) {
        return message -> {
            try {
                handler.handle(message);
            } catch (Exception failure) {
                throw new RuntimeException(failure);
            }
            handled.release();
        };
    }

    void listen(MessageConsumer consumer, Handler handler) throws JMSException {
        consumer.setMessageListener(counting(handler));
    }

    void listen(MessageConsumer consumer) throws JMSException {
        listen(consumer, message -> {});
    }

    void awaitHandled(int count) throws InterruptedException {
        check(handled.tryAcquire(count, TIMEOUT_MS, TimeUnit.MILLISECONDS), "Fewer than " + count + " were handled");
    }

    static Message receive(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(TIMEOUT_MS);
        check(message != null, "No message came");
        return message;
    }

    static int number(Message message) throws JMSException {
        return message.getIntProperty("number");
    }

    static void slowOnFirst(Message message) throws Exception {
        if (number(message) == 0) Thread.sleep(SLOW_MS);
    }

    static void failOnce(Message message) throws JMSException {
        if (number(message) == 0 && !message.getJMSRedelivered()) throw new JMSException("A passing failure");
    }

    static void check(boolean condition, String failure) {
        if (!condition) throw new AssertionError(failure);
    }
}
