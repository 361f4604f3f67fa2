package jmsworkbench.junit;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQQueue;

/**
 * Prints lines of a figure's name and its milliseconds. The argument is "kit", "in-memory" or "default" for
 * an embedded ActiveMQ, or the URL of a running one. The class is in the kit's package, to time a start without JUnit's own.
 */
public class KitSpeed {
    private static final int ROUNDS = 40;
    private static final String BODY = "x".repeat(1024);
    private static final List<String> QUEUES = List.of("orders", "payments", "shipping");

    interface Work {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        long start = System.nanoTime();
        TestBroker kit = args[0].equals("kit") ? startKit() : null;
        String url = kit != null ? kit.url() : args[0].startsWith("tcp:") ? args[0] : startEmbedded(args[0].equals("in-memory"));
        print("ready", System.nanoTime() - start);

        if (kit != null) kit.reset();
        var connection = (ActiveMQConnection) new ActiveMQConnectionFactory(url).createConnection();
        connection.start();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createProducer(session.createQueue(QUEUES.get(0))).send(session.createTextMessage("first"));
        print("first-send", System.nanoTime() - start);

        print("reset", timeReset(session, kit != null ? kit::reset : () -> {
            for (String queue : QUEUES) connection.destroyDestination(new ActiveMQQueue(queue));
        }));
        if (kit != null) print("idle", timeIdle(connection.createSession(false, Session.CLIENT_ACKNOWLEDGE), kit));
        if (kit != null) timeLargeTest(kit, Integer.getInteger("messages"));
        else timeLargeTest(session, Integer.getInteger("messages"));
        connection.close();
        if (kit != null) kit.broker.close();
        Runtime.getRuntime().halt(0);
    }

    private static TestBroker startKit() {
        return new TestBroker(new RunningBroker(new BrokerSettings(List.of(), Duration.ofSeconds(10)), List::of));
    }

    /** By default it has a store on disk, as the kit's broker has, and JMX. In memory it has neither, and starts soonest. */
    private static String startEmbedded(boolean inMemory) throws Exception {
        var broker = new BrokerService();
        broker.setPersistent(!inMemory);
        broker.setUseJmx(!inMemory);
        broker.setDataDirectory(System.getProperty("activemq.data"));
        var connector = broker.addConnector("tcp://127.0.0.1:0");
        broker.start();
        return "tcp://127.0.0.1:" + connector.getConnectUri().getPort();
    }

    private static long timeReset(Session session, Work reset) throws Exception {
        long[] times = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (String queue : QUEUES) {
                try (var producer = session.createProducer(session.createQueue(queue))) {
                    for (int count = 0; count < 10; count++) producer.send(session.createTextMessage("left over"));
                }
            }
            long start = System.nanoTime();
            reset.run();
            times[round] = System.nanoTime() - start;
        }
        return median(times);
    }

    private static long timeIdle(Session session, TestBroker kit) throws JMSException {
        var acknowledged = new AtomicLong();
        session.createConsumer(session.createQueue("work")).setMessageListener(message -> {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            acknowledged.set(System.nanoTime());
            try {
                message.acknowledge();
            } catch (JMSException failure) {
                throw new IllegalStateException(failure);
            }
        });
        long[] times = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            acknowledged.set(0);
            kit.send("work", "text");
            kit.awaitIdle();
            if (acknowledged.get() == 0) throw new IllegalStateException("awaitIdle returned before the acknowledgement.");
            times[round] = System.nanoTime() - acknowledged.get();
        }
        return median(times);
    }

    private static void timeLargeTest(TestBroker kit, int count) throws Exception {
        kit.reset();
        time("sends", count, () -> kit.send("large", BODY));
        time("await-messages", 1, () -> kit.awaitMessages("large", count));
        time("sent-to", 1, () -> kit.sentTo("large", "JMSType = 'none'"));
        time("await-pending", 1, () -> kit.awaitPending("large", count));
        time("report", 1, kit::report);
        time("single-receives", count, () -> kit.receive("large"));
        time("large-reset", 1, kit::reset);
    }

    /** What a test without the kit does, with one producer and one consumer that it keeps. Then it receives as the kit does, holding no other message. */
    private static void timeLargeTest(Session session, int count) throws Exception {
        var producer = session.createProducer(session.createQueue("large"));
        time("sends", count, () -> producer.send(session.createTextMessage(BODY)));
        try (var consumer = session.createConsumer(session.createQueue("large"))) {
            time("receives", count, consumer::receive);
        }
        for (int sent = 0; sent < count; sent++) producer.send(session.createTextMessage(BODY));
        time("single-receives", count, () -> {
            try (var consumer = session.createConsumer(session.createQueue("large?consumer.prefetchSize=0"))) {
                consumer.receive();
            }
        });
    }

    private static void time(String figure, int times, Work work) throws Exception {
        long start = System.nanoTime();
        for (int done = 0; done < times; done++) work.run();
        print(figure, System.nanoTime() - start);
    }

    private static long median(long[] times) {
        Arrays.sort(times);
        return times[times.length / 2];
    }

    private static void print(String figure, long nanoseconds) {
        System.out.println(figure + " " + nanoseconds / 1e6);
    }
}
