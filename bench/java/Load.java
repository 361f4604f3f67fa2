package bench;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Puts a broker under load with messages of 1 KiB, unless a job names another size. Each input line is "JOB COUNT", and is answered with the
 * milliseconds that the job took. A job that finds a message missing or out of order ends the program.
 */
public class Load {
    static final String NAME = "load";
    static final long GIVE_UP_MS = 300_000;

    final ConnectionFactory factory;
    final List<Connection> connections = new ArrayList<>();

    Load(String url) {
        factory = new ActiveMQConnectionFactory(url);
    }

    void run(String job, int count) throws Exception {
        switch (job) {
            case "fill" -> send(session(true), PERSISTENT, count, 1000);
            case "fill-non-persistent" -> send(session(false), NON_PERSISTENT, count, 0);
            case "fill-in-one-transaction" -> send(session(true), PERSISTENT, count, count);
            case "fill-5-kib-in-one-transaction" -> sendInOneTransaction(count, 5 * 1024);
            case "fill-5-mib-in-one-transaction" -> sendInOneTransaction(count, 5 * 1024 * 1024);
            case "publish-10-mib-to-durables" -> publishToOfflineDurables(count);
            case "drain" -> drain(session(false), count);
            case "drain-in-one-transaction" -> drain(session(true), count);
            case "abandon-one-transaction" -> abandon(session(true), count);
            case "select-last" -> selectLast();
            case "outrun-subscriber" -> outrunSubscriber(count);
            case "crowd" -> crowd(count);
            default -> throw new IllegalArgumentException("No job is called " + job);
        }
    }

    void send(Session session, int deliveryMode, int count, int perCommit) throws JMSException {
        send(session, Speed.producer(session, session.createQueue(NAME), deliveryMode), count, perCommit);
    }

    void send(Session session, MessageProducer producer, int count, int perCommit) throws JMSException {
        for (int n = 1; n <= count; n++) {
            Message message = Speed.message(session);
            message.setIntProperty("n", n);
            producer.send(message);
            if (session.getTransacted() && (n % perCommit == 0 || n == count)) session.commit();
        }
    }

    void sendInOneTransaction(int count, int bytes) throws JMSException {
        Session session = session(true);
        MessageProducer producer = session.createProducer(session.createQueue(NAME));
        for (int n = 1; n <= count; n++) {
            BytesMessage message = session.createBytesMessage();
            message.writeBytes(new byte[bytes]);
            message.setIntProperty("n", n);
            producer.send(message);
        }
        session.commit();
    }

    void publishToOfflineDurables(int count) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.setClientID(NAME);
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Topic topic = session.createTopic(NAME);
        for (int n = 0; n < count; n++) session.createDurableSubscriber(topic, "durable" + n).close();
        send(session, Speed.producer(session, topic, PERSISTENT), 10 * 1024, 0);
    }

    void drain(Session session, int count) throws JMSException {
        receive(session.createConsumer(session.createQueue(NAME)), count);
        if (session.getTransacted()) session.commit();
    }

    /** Closing the connection then rolls it back. */
    void abandon(Session session, int count) throws JMSException {
        receive(session.createConsumer(session.createQueue(NAME)), count);
    }

    void receive(MessageConsumer consumer, int count) throws JMSException {
        for (int n = 1; n <= count; n++) {
            Message message = consumer.receive(GIVE_UP_MS);
            if (message == null || message.getIntProperty("n") != n) Speed.giveUp("expected " + n + ", got " + message);
        }
    }

    /** The selector matches only a message put behind the backlog, so its arrival marks the end of the scan. */
    void selectLast() throws JMSException {
        Session session = session(false);
        Message last = session.createMessage();
        last.setIntProperty("n", 1);
        last.setStringProperty("marker", "last");
        session.createProducer(session.createQueue(NAME)).send(last);
        receive(session.createConsumer(session.createQueue(NAME), "marker = 'last'"), 1);
    }

    /** The subscriber reads nothing until everything has been published, and must then get all of it. */
    void outrunSubscriber(int count) throws JMSException {
        Session session = session(false);
        Topic topic = session.createTopic(NAME);
        MessageConsumer stalled = session(false).createConsumer(topic);
        send(session, Speed.producer(session, topic, NON_PERSISTENT), count, 0);
        receive(stalled, count);
    }

    /** That many connections, each consuming from ten queues of its own. They stay open. */
    void crowd(int count) throws JMSException {
        for (int client = 0; client < count; client++) {
            Session session = session(false);
            for (int queue = 0; queue < 10; queue++) {
                session.createConsumer(session.createQueue("crowd." + client + "." + queue));
            }
        }
        connections.clear();
    }

    Session session(boolean transacted) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.start();
        return connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE);
    }

    public static void main(String[] args) {
        new Random(1).nextBytes(Speed.BODY);
        try (Scanner input = new Scanner(System.in)) {
            while (input.hasNext()) {
                String job = input.next();
                int count = input.nextInt();
                Load load = new Load(args[0]);
                long start = System.nanoTime();
                load.run(job, count);
                // Closing waits for the broker, so whatever was sent without a receipt is included.
                for (Connection connection : load.connections) connection.close();
                System.out.println((System.nanoTime() - start) / 1e6);
            }
        } catch (Exception e) {
            Speed.giveUp(e.toString());
        }
        System.exit(0);
    }
}
