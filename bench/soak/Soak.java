package soak;

import crash.Stomp;
import jakarta.jms.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/**
 * Repeats each of the Jobs on a thread of its own, a given number of times a second. Each input line is answered with the
 * rounds and the received messages so far. A message that is missing, or is not the one expected, ends the program.
 */
public class Soak {
    static final AtomicLong rounds = new AtomicLong();
    static final AtomicLong received = new AtomicLong();
    static volatile boolean running = true;
    static String stompUrl;
    static List<ConnectionFactory> factories;

    interface Job {
        void run(Round round) throws Exception;
    }

    /** One run of a job. The sender and the receiver each speak OpenWire or Core; the name is new in each round. */
    record Round(String name, Connection sender, Connection receiver, Stomp stomp, List<AutoCloseable> opened) {
        Session session(Connection connection, int mode) throws JMSException {
            return closeLater(connection.createSession(mode == Session.SESSION_TRANSACTED, mode));
        }

        Session sending() throws JMSException {
            return session(sender, Session.AUTO_ACKNOWLEDGE);
        }

        Session receiving() throws JMSException {
            return session(receiver, Session.AUTO_ACKNOWLEDGE);
        }

        <T extends AutoCloseable> T closeLater(T resource) {
            opened.add(0, resource);
            return resource;
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            System.err.println("The job " + thread.getName() + " failed:");
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        stompUrl = args[1];
        long periodMs = Math.round(1000 / Double.parseDouble(args[2]));
        String quickRedelivery = "?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0";
        factories = List.of(
                new org.apache.activemq.ActiveMQConnectionFactory(args[0] + quickRedelivery),
                new ActiveMQJMSConnectionFactory(args[0]));
        Jobs.xaFactories = List.of(new ActiveMQXAConnectionFactory(args[0]), (XAConnectionFactory) factories.get(1));

        fillBoundedTables();
        Backlog backlog = new Backlog(connect(0, "backlog-sender"), connect(1, "backlog-receiver"));
        Map<String, Job> jobs = new HashMap<>(Jobs.ALL);
        jobs.put("backlog", round -> backlog.advance());
        List<Thread> threads = new ArrayList<>();
        jobs.forEach((name, job) -> threads.add(new Thread(() -> repeat(name, job, periodMs), name)));
        threads.forEach(Thread::start);

        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            System.out.println(rounds + " " + received);
        }
        running = false;
        for (Thread thread : threads) thread.join();
        backlog.drain();
        System.out.println(rounds + " " + received);
        System.exit(0);
    }

    /**
     * The broker keeps 100,000 events, and the Core aliases of 100,000 producers on disk. The jobs alone would need two
     * hours to fill the latter, which would look like a leak.
     */
    static void fillBoundedTables() throws JMSException {
        try (Connection sender = connect(0, null); Connection receiver = connect(1, null)) {
            Session sending = sender.createSession(true, Session.SESSION_TRANSACTED);
            Session receiving = receiver.createSession(true, Session.SESSION_TRANSACTED);
            MessageConsumer consumer = receiving.createConsumer(receiving.createQueue("warm-up"));
            for (int batch = 0; batch < 1000; batch++) {
                for (int i = 0; i < 100; i++) Jobs.send(sending, "warm-up", Jobs.message(sending, "warm-up"));
                sending.commit();
                for (int i = 0; i < 100; i++) Jobs.expect(consumer, "warm-up");
                receiving.commit();
            }
        }
    }

    /** Most rounds use connections that last, since a connection that closes takes its leaks with it. */
    static void repeat(String job, Job work, long periodMs) {
        try (Connection openWire = connect(0, job + "-openwire");
                Connection core = connect(1, job + "-core");
                Stomp stomp = new Stomp(stompUrl)) {
            List<Connection> lasting = List.of(openWire, core);
            for (int number = 0; running; number++) {
                long due = System.currentTimeMillis() + periodMs;
                String name = job + "-" + number;
                int from = number % 2;
                int to = number / 2 % 2;
                Round round = new Round(name, lasting.get(from), lasting.get(to), stomp, new ArrayList<>());
                if (number % 5 == 4) {
                    Connection sender = round.closeLater(connect(from, null));
                    // As in most programs, only a durable subscriber chooses its client id.
                    Connection receiver = round.closeLater(connect(to, job.equals("subscriptions") ? name : null));
                    round = new Round(name, sender, receiver, round.closeLater(new Stomp(stompUrl)), round.opened);
                }
                work.run(round);
                for (AutoCloseable resource : round.opened) resource.close();
                rounds.incrementAndGet();
                Thread.sleep(Math.max(0, due - System.currentTimeMillis()));
            }
        } catch (Exception e) {
            throw new RuntimeException(e);
        }
    }

    static Connection connect(int factory, String clientId) throws JMSException {
        Connection connection = factories.get(factory).createConnection();
        if (clientId != null) connection.setClientID(clientId);
        connection.start();
        return connection;
    }

    /** A deep queue that moves on behind one message which nobody takes, with one producer and one consumer throughout. */
    static class Backlog {
        static final int DEPTH = 20_000;
        static final int STEP = 50;

        final Session sending;
        final Session receiving;
        final MessageProducer producer;
        final MessageConsumer consumer;
        int sent;
        int taken;

        Backlog(Connection sender, Connection receiver) throws JMSException {
            sending = sender.createSession(true, Session.SESSION_TRANSACTED);
            receiving = receiver.createSession(true, Session.SESSION_TRANSACTED);
            producer = sending.createProducer(sending.createQueue("backlog"));
            consumer = receiving.createConsumer(receiving.createQueue("backlog"), "name <> 'stuck'");
            producer.send(Jobs.message(sending, "stuck"));
            while (sent < DEPTH) send(STEP);
        }

        void advance() throws JMSException {
            send(STEP);
            take(STEP);
        }

        void drain() throws JMSException {
            take(DEPTH);
            Jobs.expect(receiving.createConsumer(receiving.createQueue("backlog")), "stuck");
            receiving.commit();
        }

        void send(int count) throws JMSException {
            for (int i = 0; i < count; i++) producer.send(Jobs.message(sending, "backlog-" + sent++));
            sending.commit();
        }

        void take(int count) throws JMSException {
            for (int i = 0; i < count; i++) Jobs.expect(consumer, "backlog-" + taken++);
            receiving.commit();
        }
    }
}
