package programs;

import jakarta.jms.*;
import jakarta.jms.Queue;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Keeps a broker busy while somebody kills it, and writes down what was confirmed. Answers "progress" once
 * every worker has had something confirmed again. At the end of input it compares the queues with its ledger
 * and prints each discrepancy on a line starting "WRONG".
 */
public class CrashLedger {
    static final int BATCH = 5;
    static final String PADDING = " ".repeat(700);
    static final AtomicInteger numbers = new AtomicInteger();
    static final Set<String> plain = ConcurrentHashMap.newKeySet();
    static final Set<String> batches = ConcurrentHashMap.newKeySet();
    static final Set<String> moved = ConcurrentHashMap.newKeySet();
    static final Set<String> failedOver = ConcurrentHashMap.newKeySet();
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

        String failover = "failover:(" + url + ")?initialReconnectDelay=10&maxReconnectDelay=20";
        List<Thread> workers = List.of(
                worker(url, false, session -> sendPlain(session, "plain", plain)),
                worker(failover, false, session -> sendPlain(session, "failover", failedOver)),
                worker(url, true, CrashLedger::sendBatches),
                worker(url, true, CrashLedger::move));

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) {
            for (Set<String> ledger : List.of(plain, failedOver, batches, moved)) {
                for (int before = ledger.size(); ledger.size() == before; ) Thread.sleep(1);
            }
            System.out.println("progress");
        }
        running = false;
        for (Thread worker : workers) worker.join();
        audit(url);
    }

    static Connection connect(String url) throws JMSException {
        return new ActiveMQConnectionFactory(url).createConnection();
    }

    static Thread worker(String url, boolean transacted, Work work) {
        Thread thread = new Thread(() -> {
            while (running) {
                try (Connection connection = connect(url)) {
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

    /** Each batch goes to a queue and to a durable subscription. */
    static void sendBatches(Session session) throws JMSException {
        MessageProducer producer = session.createProducer(null);
        while (running) {
            String batch = "b" + numbers.incrementAndGet();
            for (int i = 0; i < BATCH; i++) {
                producer.send(session.createQueue("in"), session.createTextMessage(batch + "." + i + PADDING));
                producer.send(session.createTopic("copies"), session.createTextMessage(batch + "." + i));
            }
            session.commit();
            batches.add(batch);
        }
    }

    static void move(Session session) throws JMSException {
        MessageConsumer consumer = session.createConsumer(session.createQueue("in"));
        MessageProducer producer = session.createProducer(session.createQueue("out"));
        while (running) {
            TextMessage message = (TextMessage) consumer.receive(50);
            if (message == null) continue;
            String name = message.getText().trim();
            if (moved.contains(name)) wrong.add(name + " came back after its receive was committed");
            producer.send(session.createTextMessage(name));
            session.commit();
            moved.add(name);
        }
    }

    static void audit(String url) throws JMSException {
        try (Connection connection = connect(url)) {
            connection.setClientID("ledger");
            connection.start();
            Session session = connection.createSession();
            requireAll("plain", plain, drain(session, "plain"));
            requireAll("failover", failedOver, drain(session, "failover"));
            Set<String> out = drain(session, "out");
            requireAll("out", moved, out);

            Set<String> parts = drain(session, "in");
            for (String name : out) if (!parts.add(name)) wrong.add(name + " is both in and out");
            Map<String, Integer> sizes = new HashMap<>();
            for (String name : parts) sizes.merge(name.split("\\.")[0], 1, Integer::sum);
            sizes.forEach((batch, size) -> {
                if (size != BATCH) wrong.add(batch + " has " + size + " of " + BATCH + " messages");
            });
            requireAll("batches", batches, sizes.keySet());

            Topic topic = session.createTopic("copies");
            session.createProducer(topic).send(session.createTextMessage("end"));
            MessageConsumer subscriber = session.createDurableSubscriber(topic, "all");
            Set<String> copies = new HashSet<>();
            for (String name; !(name = ((TextMessage) subscriber.receive()).getText()).equals("end"); ) {
                if (!copies.add(name)) wrong.add(name + " is twice in the subscription");
            }
            if (!copies.equals(parts)) wrong.add("the subscription has " + copies.size() + " of " + parts.size());
        }
        wrong.stream().limit(20).forEach(problem -> System.out.println("WRONG " + problem));
        System.out.println("audited " + (plain.size() + failedOver.size()) + " sends, " + batches.size() + " batches, "
                + moved.size() + " moves");
    }

    static Set<String> drain(Session session, String queue) throws JMSException {
        // A queue browser would hide a duplicate id, so this consumes up to a mark.
        Queue destination = session.createQueue(queue);
        session.createProducer(destination).send(session.createTextMessage("end"));
        MessageConsumer consumer = session.createConsumer(destination);
        Set<String> names = new HashSet<>();
        for (String name; !(name = ((TextMessage) consumer.receive()).getText().trim()).equals("end"); ) {
            if (!names.add(name)) wrong.add(name + " is twice in " + queue);
        }
        return names;
    }

    static void requireAll(String where, Set<String> confirmed, Set<String> found) {
        for (String name : confirmed) if (!found.contains(name)) wrong.add(name + " was confirmed but is not in " + where);
    }
}
