package bench;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;

import java.util.*;
import java.util.concurrent.*;
import jakarta.jms.*;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.apache.activemq.command.ActiveMQDestination;

/**
 * Throughput and latency with 1 KiB bodies and default client settings. Arguments: "classic" or "core" for the client,
 * the broker's URL and process id, the milliseconds to measure each phase for, and the phases.
 * Prints one "name value" line per figure. A name that ends in "-cpu" is the broker's microseconds of CPU for a message.
 *
 * Every phase warms up first, is bounded in both time and count, and deletes its destination afterwards.
 * The persistent phases have no consumer, so the broker cannot skip a write by delivering first.
 */
public class Speed {
    static final int MAX_MESSAGES = 300_000;
    /** How far a non-persistent producer may run ahead of its slowest consumer. */
    static final int WINDOW = 2_000;
    static final byte[] BODY = new byte[1024];

    interface Action {
        void run() throws Exception;
    }

    final ConnectionFactory factory;
    final ProcessHandle broker;
    final String name = "bench-" + UUID.randomUUID();
    final List<Connection> connections = new ArrayList<>();
    final long measureMs;
    final long warmUpMs;
    Destination destination;
    boolean withProperties;
    long startNanos;
    long startCpuNanos;

    Speed(String client, String url, long brokerPid, long measureMs) {
        this.broker = ProcessHandle.of(brokerPid).orElseThrow();
        this.measureMs = measureMs;
        this.warmUpMs = measureMs * 2 / 5;
        factory = client.equals("core") ? new ActiveMQJMSConnectionFactory(url) : new ActiveMQConnectionFactory(url);
    }

    /** Each send blocks until the broker confirms it. */
    void persistentSends(String label, int producers) throws Exception {
        destination = session(false).createQueue(name);
        List<Callable<Integer>> warmUps = new ArrayList<>();
        List<Callable<Integer>> measurements = new ArrayList<>();
        for (int i = 0; i < producers; i++) {
            Action send = sender(session(false), PERSISTENT);
            warmUps.add(() -> repeat(warmUpMs, MAX_MESSAGES / producers, send));
            measurements.add(() -> repeat(measureMs, MAX_MESSAGES / producers, send));
        }
        sumInParallel(warmUps);
        startClock();
        reportRate(label, sumInParallel(measurements));
    }

    void transactedBatches(String label, int batchSize) throws Exception {
        Session session = session(true);
        destination = session.createQueue(name);
        Action send = sender(session, PERSISTENT);
        Action batch = () -> {
            for (int i = 0; i < batchSize; i++) send.run();
            session.commit();
        };
        repeat(warmUpMs, MAX_MESSAGES / batchSize, batch);
        startClock();
        reportRate(label, batchSize * repeat(measureMs, MAX_MESSAGES / batchSize, batch));
    }

    /** Non-persistent; the clock stops only when every consumer has every message. */
    void endToEnd(String label, boolean topic, int consumers) throws Exception {
        Session session = session(false);
        destination = topic ? session.createTopic(name) : session.createQueue(name);
        List<Semaphore> credits = new ArrayList<>();
        for (int i = 0; i < consumers; i++) {
            Semaphore credit = new Semaphore(WINDOW);
            credits.add(credit);
            session(false).createConsumer(destination).setMessageListener(message -> credit.release());
        }
        Action send = sender(session, NON_PERSISTENT);
        Action pacedSend = () -> {
            for (Semaphore credit : credits) credit.acquire();
            send.run();
        };
        Action drain = () -> {
            for (Semaphore credit : credits) {
                credit.acquire(WINDOW);
                credit.release(WINDOW);
            }
        };
        repeat(warmUpMs, MAX_MESSAGES, pacedSend);
        drain.run();
        startClock();
        int sent = repeat(measureMs, MAX_MESSAGES, pacedSend);
        drain.run();
        reportRate(label, sent * consumers);
    }

    /** One non-persistent request at a time, answered from another connection over a temporary queue. */
    void requestReply(String label) throws Exception {
        Session server = session(false);
        destination = server.createQueue(name);
        MessageProducer replier = producer(server, null, NON_PERSISTENT);
        server.createConsumer(destination).setMessageListener(request -> {
            try {
                replier.send(request.getJMSReplyTo(), message(server));
            } catch (JMSException e) {
                giveUp(e.toString());
            }
        });

        Session client = session(false);
        TemporaryQueue replyTo = client.createTemporaryQueue();
        MessageConsumer replies = client.createConsumer(replyTo);
        MessageProducer requester = producer(client, destination, NON_PERSISTENT);
        List<Long> nanos = new ArrayList<>();
        Action roundTrip = () -> {
            long start = System.nanoTime();
            Message request = message(client);
            request.setJMSReplyTo(replyTo);
            requester.send(request);
            replies.receive();
            nanos.add(System.nanoTime() - start);
        };
        repeat(warmUpMs, MAX_MESSAGES, roundTrip);
        nanos.clear();
        startClock();
        reportCpu(label, 2 * repeat(measureMs, MAX_MESSAGES, roundTrip));
        Collections.sort(nanos);
        for (int percentile : new int[] {50, 99}) {
            report(label + "-p" + percentile, nanos.get(nanos.size() * percentile / 100) / 1e3);
        }
    }

    /** A session on a connection of its own. */
    Session session(boolean transacted) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.start();
        return connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE);
    }

    Action sender(Session session, int deliveryMode) throws JMSException {
        MessageProducer producer = producer(session, destination, deliveryMode);
        return () -> producer.send(withProperties ? order(session) : message(session));
    }

    void cleanUp() throws Exception {
        for (Connection connection : connections) connection.close();
        try (Connection admin = factory.createConnection()) {
            if (admin instanceof ActiveMQConnection classic) classic.destroyDestination((ActiveMQDestination) destination);
            else if (!(destination instanceof Topic)) ((ActiveMQSession) admin.createSession()).getCoreSession().deleteQueue(name);
        }
    }

    static MessageProducer producer(Session session, Destination destination, int deliveryMode) throws JMSException {
        MessageProducer producer = session.createProducer(destination);
        producer.setDeliveryMode(deliveryMode);
        return producer;
    }

    static Message message(Session session) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(BODY);
        return message;
    }

    /** What a Spring application with tracing sends. */
    static Message order(Session session) throws JMSException {
        Message message = message(session);
        long number = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        message.setJMSCorrelationID("order-" + number);
        message.setStringProperty("_type", "com.example.orders.OrderPlaced");
        message.setStringProperty("traceparent", "00-" + new UUID(number, number) + "-01");
        message.setStringProperty("customer", "customer-" + number % 1000);
        message.setLongProperty("amount", number % 10_000);
        message.setBooleanProperty("express", number % 2 == 0);
        return message;
    }

    /** Runs the action until either bound is reached; returns how often it ran. */
    static int repeat(long millis, int maxTimes, Action action) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        int times = 0;
        do {
            action.run();
        } while (++times < maxTimes && System.nanoTime() < deadline);
        return times;
    }

    static int sumInParallel(List<Callable<Integer>> tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(tasks.size());
        int sum = 0;
        for (Future<Integer> result : pool.invokeAll(tasks)) sum += result.get();
        pool.shutdown();
        return sum;
    }

    void startClock() {
        startCpuNanos = brokerCpuNanos();
        startNanos = System.nanoTime();
    }

    long brokerCpuNanos() {
        return broker.info().totalCpuDuration().orElseThrow().toNanos();
    }

    void reportRate(String label, int count) {
        report(label, count * 1e9 / (System.nanoTime() - startNanos));
        reportCpu(label, count);
    }

    void reportCpu(String label, int count) {
        report(label + "-cpu", (brokerCpuNanos() - startCpuNanos) / 1e3 / count);
    }

    static void report(String label, double value) {
        System.out.println(label + " " + value);
    }

    static void giveUp(String why) {
        System.err.println("bench failed: " + why);
        Runtime.getRuntime().halt(1);
    }

    void run(String phase) throws Exception {
        switch (phase) {
            case "persistent-1" -> persistentSends(phase, 1);
            case "persistent-8" -> persistentSends(phase, 8);
            case "transacted" -> transactedBatches(phase, 100);
            case "non-persistent" -> endToEnd(phase, false, 1);
            case "properties" -> {
                withProperties = true;
                endToEnd(phase, false, 1);
            }
            case "fan-out" -> endToEnd(phase, true, 5);
            case "request-reply" -> requestReply(phase);
            default -> throw new IllegalArgumentException("No phase is called " + phase);
        }
        cleanUp();
    }

    public static void main(String[] args) {
        long measureMs = Long.parseLong(args[3]);
        long limitMs = args.length * (2 * measureMs + 30_000);
        CompletableFuture.delayedExecutor(limitMs, TimeUnit.MILLISECONDS)
                .execute(() -> giveUp("not finished after " + limitMs + " ms"));
        new Random(1).nextBytes(BODY);
        try {
            for (int i = 4; i < args.length; i++) new Speed(args[0], args[1], Long.parseLong(args[2]), measureMs).run(args[i]);
        } catch (Exception e) {
            giveUp(e.toString());
        }
        System.exit(0);
    }
}
