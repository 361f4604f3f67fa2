package crash;

import jakarta.jms.*;
import jakarta.jms.Queue;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/**
 * Keeps a broker busy while somebody kills it, and writes down what was confirmed. Answers "progress" once
 * every worker has had something confirmed again. At the end of input it compares the queues with its ledger
 * and prints each discrepancy on a line starting "WRONG". OpenWire and Core clients work on the same queues, so each
 * also moves what the other has sent.
 */
public class CrashLedger {
    static final int BATCH = 5;
    static final String PADDING = " ".repeat(700);
    static final AtomicInteger numbers = new AtomicInteger();
    static final Set<String> plain = ConcurrentHashMap.newKeySet();
    static final Set<String> batches = ConcurrentHashMap.newKeySet();
    static final Set<String> moved = ConcurrentHashMap.newKeySet();
    static final Set<String> failedOver = ConcurrentHashMap.newKeySet();
    static final Set<String> corePlain = ConcurrentHashMap.newKeySet();
    static final Set<String> coreBatches = ConcurrentHashMap.newKeySet();
    static final Set<String> coreMoved = ConcurrentHashMap.newKeySet();
    static final Set<String> coreRepeated = ConcurrentHashMap.newKeySet();
    /** The send with a duplicate id that has not been confirmed yet. */
    static String unconfirmed;
    static final Set<String> wrong = ConcurrentHashMap.newKeySet();
    static volatile boolean running = true;

    interface Work {
        void run(Session session) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        String url = args[0];
        Connection setUp = connect(url);
        setUp.setClientID("ledger");
        Session home = setUp.createSession();
        home.createDurableSubscriber(home.createTopic("copies"), "all");
        setUp.close();

        ConnectionFactory openWire = new ActiveMQConnectionFactory(url);
        ConnectionFactory failover =
                new ActiveMQConnectionFactory("failover:(" + url + ")?initialReconnectDelay=10&maxReconnectDelay=20");
        // A kill during the handshake leaves Artemis's client waiting for its call timeout.
        ConnectionFactory core = new ActiveMQJMSConnectionFactory(url + "?callTimeout=5000");
        try (Connection connection = core.createConnection()) {
            Session session = connection.createSession();
            session.createSharedDurableConsumer(session.createTopic("copies"), "shared");
        }
        List<Thread> workers = List.of(
                worker(openWire, false, session -> sendPlain(session, "plain", plain)),
                worker(failover, false, session -> sendPlain(session, "failover", failedOver)),
                worker(openWire, true, session -> sendBatches(session, batches)),
                worker(openWire, true, session -> move(session, moved)),
                worker(core, false, session -> sendPlain(session, "plain", corePlain)),
                worker(core, false, CrashLedger::sendUntilConfirmed),
                worker(core, true, session -> sendBatches(session, coreBatches)),
                worker(core, true, session -> move(session, coreMoved)));
        List<Set<String>> ledgers =
                List.of(plain, failedOver, batches, moved, corePlain, coreRepeated, coreBatches, coreMoved);

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) {
            for (Set<String> ledger : ledgers) {
                for (int before = ledger.size(); ledger.size() == before; ) Thread.sleep(1);
            }
            System.out.println("progress");
        }
        running = false;
        for (Thread worker : workers) worker.join();
        audit(url, core);
    }

    static Connection connect(String url) throws JMSException {
        return new ActiveMQConnectionFactory(url).createConnection();
    }

    static Thread worker(ConnectionFactory factory, boolean transacted, Work work) {
        Thread thread = new Thread(() -> {
            while (running) {
                try (Connection connection = factory.createConnection()) {
                    connection.start();
                    work.run(connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE));
                } catch (Exception brokerIsDown) {
                    java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
                }
            }
        });
        thread.start();
        return thread;
    }

    static void sendPlain(Session session, String queue, Set<String> ledger) throws JMSException {
        MessageProducer producer = session.createProducer(session.createQueue(queue));
        while (running) {
            String name = "m" + numbers.incrementAndGet();
            producer.send(session.createTextMessage(name + PADDING));
            ledger.add(name);
        }
    }

    /** Repeats a send whose answer was lost. Its duplicate id must keep it from arriving twice. */
    static void sendUntilConfirmed(Session session) throws JMSException {
        MessageProducer producer = session.createProducer(session.createQueue("repeated"));
        while (running) {
            if (unconfirmed == null) unconfirmed = "m" + numbers.incrementAndGet();
            Message message = session.createTextMessage(unconfirmed);
            message.setStringProperty("_AMQ_DUPL_ID", unconfirmed);
            producer.send(message);
            coreRepeated.add(unconfirmed);
            unconfirmed = null;
        }
    }

    /** Each batch goes to a queue and to two durable subscriptions. */
    static void sendBatches(Session session, Set<String> ledger) throws JMSException {
        MessageProducer producer = session.createProducer(null);
        while (running) {
            String batch = "b" + numbers.incrementAndGet();
            for (int i = 0; i < BATCH; i++) {
                producer.send(session.createQueue("in"), session.createTextMessage(batch + "." + i + PADDING));
                producer.send(session.createTopic("copies"), session.createTextMessage(batch + "." + i));
            }
            session.commit();
            ledger.add(batch);
        }
    }

    static void move(Session session, Set<String> ledger) throws JMSException {
        MessageConsumer consumer = session.createConsumer(session.createQueue("in"));
        MessageProducer producer = session.createProducer(session.createQueue("out"));
        while (running) {
            TextMessage message = (TextMessage) consumer.receive(50);
            if (message == null) continue;
            String name = message.getText().trim();
            if (moved.contains(name) || coreMoved.contains(name)) {
                wrong.add(name + " came back after its receive was committed");
            }
            producer.send(session.createTextMessage(name));
            session.commit();
            ledger.add(name);
        }
    }

    static void audit(String url, ConnectionFactory core) throws JMSException {
        try (Connection connection = connect(url); Connection coreConnection = core.createConnection()) {
            connection.setClientID("ledger");
            connection.start();
            Session session = connection.createSession();
            coreConnection.start();
            Session coreSession = coreConnection.createSession(Session.DUPS_OK_ACKNOWLEDGE);
            Set<String> sent = drain(session, "plain");
            requireAll("plain", plain, sent);
            requireAll("plain", corePlain, sent);
            requireAll("repeated", coreRepeated, drain(coreSession, "repeated"));
            requireAll("failover", failedOver, drain(session, "failover"));
            Set<String> out = drain(session, "out");
            requireAll("out", moved, out);
            requireAll("out", coreMoved, out);

            Set<String> parts = drain(session, "in");
            for (String name : out) if (!parts.add(name)) wrong.add(name + " is both in and out");
            Map<String, Integer> sizes = new HashMap<>();
            for (String name : parts) sizes.merge(name.split("\\.")[0], 1, Integer::sum);
            sizes.forEach((batch, size) -> {
                if (size != BATCH) wrong.add(batch + " has " + size + " of " + BATCH + " messages");
            });
            requireAll("batches", batches, sizes.keySet());
            requireAll("batches", coreBatches, sizes.keySet());

            Topic topic = session.createTopic("copies");
            session.createProducer(topic).send(session.createTextMessage("end"));
            MessageConsumer shared = coreSession.createSharedDurableConsumer(coreSession.createTopic("copies"), "shared");
            for (MessageConsumer subscriber : List.of(session.createDurableSubscriber(topic, "all"), shared)) {
                Set<String> copies = readToEnd(subscriber, "a subscription");
                if (!copies.equals(parts)) wrong.add("a subscription has " + copies.size() + " of " + parts.size());
            }
        }
        wrong.stream().limit(20).forEach(problem -> System.out.println("WRONG " + problem));
        System.out.println("audited " + (plain.size() + failedOver.size()) + " sends, " + batches.size() + " batches, "
                + moved.size() + " moves; over Core " + (corePlain.size() + coreRepeated.size()) + " sends, "
                + coreBatches.size() + " batches, " + coreMoved.size() + " moves");
    }

    static Set<String> drain(Session session, String queue) throws JMSException {
        // A queue browser would hide a duplicate id, so this consumes up to a mark.
        Queue destination = session.createQueue(queue);
        session.createProducer(destination).send(session.createTextMessage("end"));
        return readToEnd(session.createConsumer(destination), queue);
    }

    static Set<String> readToEnd(MessageConsumer consumer, String where) throws JMSException {
        Set<String> names = new HashSet<>();
        for (String name; !(name = ((TextMessage) consumer.receive()).getText().trim()).equals("end"); ) {
            if (!names.add(name)) wrong.add(name + " is twice in " + where);
        }
        return names;
    }

    static void requireAll(String where, Set<String> confirmed, Set<String> found) {
        for (String name : confirmed) if (!found.contains(name)) wrong.add(name + " was confirmed but is not in " + where);
    }
}
