package scenarios.support;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static scenarios.support.Checks.*;
import static scenarios.support.Clients.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Hands a scenario its private destinations and closes whatever it opened. */
public final class Run implements AutoCloseable {
    /** Prefix of every destination; also the client id and the XA transaction id. */
    public final String name;
    private final List<Connection> watched = new ArrayList<>();
    private final List<Connection> unwatched = new ArrayList<>();
    private final Map<Session, Connection> owners = new HashMap<>();
    private final List<Throwable> backgroundErrors = new CopyOnWriteArrayList<>();
    private Session home;

    public Run(String name) {
        this.name = name;
    }

    public <C extends Connection> C adopt(C connection) throws JMSException {
        watched.add(connection);
        connection.setExceptionListener(backgroundErrors::add);
        return connection;
    }

    /** Adopts a connection that the broker is allowed to drop. */
    public Connection mayFail(Connection connection) {
        unwatched.add(connection);
        return connection;
    }

    public Connection connect(String... options) throws JMSException {
        return start(url(options));
    }

    public Connection connectWithFailover() throws JMSException {
        return start("failover:(" + url() + ")?initialReconnectDelay=200&maxReconnectAttempts=5");
    }

    private Connection start(String url) throws JMSException {
        Connection connection = adopt(connectionFactory(url).createConnection());
        connection.start();
        return connection;
    }

    /** A session on a connection of its own. */
    public Session session(int mode, String... options) throws JMSException {
        return open(connect(options), mode);
    }

    public Session sessionAs(String clientId, int mode, String... options) throws JMSException {
        Connection connection = adopt(connectionFactory(url(options)).createConnection());
        connection.setClientID(clientId);
        connection.start();
        return open(connection, mode);
    }

    private Session open(Connection connection, int mode) throws JMSException {
        Session session = connection.createSession(mode == SESSION_TRANSACTED, mode);
        owners.put(session, connection);
        return session;
    }

    /** The session for set-up work. Its sends return only once the broker has the message. */
    public Session home() throws JMSException {
        if (home == null) home = session(AUTO_ACKNOWLEDGE, "jms.alwaysSyncSend=true");
        return home;
    }

    public Connection connectionOf(Session session) {
        return owners.get(session);
    }

    public void disconnect(Session session) throws JMSException {
        connectionOf(session).close();
    }

    /** Leaves the session's connection open until the process exits. */
    public void abandon(Session session) {
        watched.remove(connectionOf(session));
    }

    /** Drops the session's connection with no goodbye, as a crashing client would. */
    public void cutSocket(Session session) throws Exception {
        cutSocket(connectionOf(session));
    }

    public void cutSocket(Connection connection) throws Exception {
        connection.setExceptionListener(null);
        watched.remove(connection);
        cut(mayFail(connection));
    }

    public Queue queue() throws JMSException {
        return home().createQueue(name);
    }

    public Queue queue(String suffix) throws JMSException {
        return home().createQueue(name + "." + suffix);
    }

    public Topic topic() throws JMSException {
        return home().createTopic(name);
    }

    public Topic topic(String suffix) throws JMSException {
        return home().createTopic(name + "." + suffix);
    }

    public Queue withOptions(Queue queue, String options) throws JMSException {
        return home().createQueue(queue.getQueueName() + "?" + options);
    }

    public Message text(String text) throws JMSException {
        return home().createTextMessage(text);
    }

    public Message text(String text, String property, Object value) throws JMSException {
        Message message = text(text);
        message.setObjectProperty(property, value);
        return message;
    }

    public Message bytes(byte[] payload) throws JMSException {
        BytesMessage message = home().createBytesMessage();
        message.writeBytes(payload);
        return message;
    }

    /** A message that deadLetters() can pick out of the shared dead-letter queue. */
    public Message marked(String text) throws JMSException {
        return text(text, "scenario", name);
    }

    public MessageConsumer deadLetters() throws JMSException {
        return home().createConsumer(home().createQueue(CORE ? "DLQ" : "ActiveMQ.DLQ"), "scenario = '" + name + "'");
    }

    public void send(Destination destination, String... texts) throws JMSException {
        Messages.send(home(), destination, texts);
    }

    public void send(Destination destination, Message... messages) throws JMSException {
        for (Message message : messages) send(destination, message, PERSISTENT, Message.DEFAULT_PRIORITY, 0);
    }

    public void send(Destination destination, Message message, int mode, int priority, long ttlMs) throws JMSException {
        MessageProducer producer = home().createProducer(destination);
        producer.send(message, mode, priority, ttlMs);
        producer.close();
    }

    /** Sends in one transaction, which spares the broker a disk sync per message. */
    public void sendBatch(Destination destination, String... texts) throws JMSException {
        Session session = session(SESSION_TRANSACTED);
        Messages.send(session, destination, texts);
        session.commit();
        disconnect(session);
    }

    public MessageConsumer consumer(Destination destination, String... options) throws JMSException {
        Session session = session(AUTO_ACKNOWLEDGE, options);
        MessageConsumer consumer = session.createConsumer(destination);
        awaitCredit(session);
        return consumer;
    }

    /** Artemis's client changes a consumer's credit without waiting. This returns once the broker has seen the change. */
    public void awaitCredit(Session session) throws JMSException {
        if (CORE) session.createQueue(name);
    }

    /** Sends the message through the scenario's queue to another connection. */
    public Message roundTrip(Message message) throws Exception {
        send(queue(), message);
        MessageConsumer consumer = consumer(queue());
        Message received = next(consumer);
        consumer.close();
        return received;
    }

    public List<String> browse(Queue queue) throws JMSException {
        return Messages.browse(home().createBrowser(queue));
    }

    /** Drains the queue over a new connection; it must hold exactly these texts. */
    public List<Message> expectLeft(Queue queue, String... texts) throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE);
        List<Message> messages = expect(session.createConsumer(queue), texts);
        disconnect(session);
        return messages;
    }

    public void subscribeAndLeave(Topic topic, String selector) throws JMSException {
        Session session = sessionAs(name, AUTO_ACKNOWLEDGE);
        session.createDurableSubscriber(topic, SUBSCRIPTION, selector, false);
        disconnect(session);
    }

    /** Resumes the durable subscription, which must hold exactly these texts, and leaves again. */
    public List<Message> expectBacklog(Topic topic, String selector, String... texts) throws Exception {
        Session session = sessionAs(name, AUTO_ACKNOWLEDGE);
        MessageConsumer subscriber = session.createDurableSubscriber(topic, SUBSCRIPTION, selector, false);
        List<Message> messages = expect(subscriber, texts);
        disconnect(session);
        return messages;
    }

    /** A listener whose exceptions fail the scenario. */
    public MessageListener listener(Checks.Step<Message> step) {
        return message -> {
            try {
                step.run(message);
            } catch (Exception e) {
                backgroundErrors.add(e);
            }
        };
    }

    void checkBackground() {
        equal("background errors", List.of(), backgroundErrors);
    }

    @Override
    public void close() throws Exception {
        for (Connection connection : unwatched) refused(connection::close);
        for (Connection connection : watched) connection.close();
    }

    public Topic virtualTopic() throws JMSException {
        return home().createTopic("VirtualTopic." + name);
    }

    /** A consumer queue of {@link #virtualTopic}, which exists from now on. */
    public Queue virtualQueue(String consumerName) throws JMSException {
        Queue queue = home().createQueue("Consumer." + consumerName + ".VirtualTopic." + name);
        home().createProducer(queue).close();
        return queue;
    }

    /** A composite of the scenario's queues with these suffixes. */
    public Queue queues(String first, String second) throws JMSException {
        return queue(first + "," + name + "." + second);
    }

    public Topic topics(String first, String second) throws JMSException {
        return topic(first + "," + name + "." + second);
    }
}
