package bench;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.*;

import jakarta.jms.*;
import jakarta.jms.Queue;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.*;
import java.util.concurrent.*;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/**
 * The jobs of bench/wide.ts, with default client settings. Each line of input is "JOB COUNT BODY_BYTES CLIENT URL
 * BROKER_PID", and is answered with the nanoseconds of wall time and of the broker's CPU that the job took.
 */
public class Wide {
    /** How far a producer may run ahead of its consumers, in messages and in bytes. */
    static final int WINDOW = 2_000, WINDOW_BYTES = 20 << 20;
    static final int BATCH = 100;

    interface Action {
        void run() throws Exception;
    }

    /** Sends or handles the message with this number. */
    interface Send {
        void run(int number) throws Exception;
    }

    /** Changes the message with this number, or its producer, before it is sent. */
    interface Prepare {
        void run(int number, Message message, MessageProducer producer) throws Exception;
    }

    static final Prepare AS_IT_IS = (number, message, producer) -> {};

    final String name = "wide-" + UUID.randomUUID();
    final List<AutoCloseable> connections = new ArrayList<>();
    /** Gets a permit for each message that a consumer has received. */
    final Semaphore received = new Semaphore(0);
    final int count;
    final String body;
    final boolean core;
    final String url;
    final ProcessHandle broker;
    ConnectionFactory factory;
    String answer;

    Wide(String[] words) {
        count = Integer.parseInt(words[1]);
        body = "x".repeat(Integer.parseInt(words[2]));
        core = words[3].equals("core");
        url = words[4];
        broker = ProcessHandle.of(Long.parseLong(words[5])).orElseThrow();
    }

    void run(String job) throws Exception {
        switch (job) {
            case "stomp" -> stomp(false, false);
            case "stomp-persistent" -> stomp(true, false);
            case "stomp-bytes" -> stomp(true, true);
            case "text" -> throughQueue(NON_PERSISTENT, 1, AS_IT_IS);
            case "persistent" -> throughQueue(PERSISTENT, 1, AS_IT_IS);
            case "bytes" -> bytes();
            case "connections" -> connections();
            case "sessions" -> sessions();
            case "consumers" -> consumers();
            case "temporary-queues" -> temporaryQueues();
            case "browse" -> browse();
            case "forward" -> forward();
            case "xa" -> xa();
            case "rollbacks" -> rollbacks();
            case "topic-selectors" -> topicSelectors(100);
            case "offline-durable" -> offlineDurable(5);
            case "drain-auto" -> drain(name, AUTO_ACKNOWLEDGE, AS_IT_IS);
            case "drain-dups-ok" -> drain(name, DUPS_OK_ACKNOWLEDGE, AS_IT_IS);
            case "drain-client" -> drain(name, CLIENT_ACKNOWLEDGE, AS_IT_IS);
            case "drain-individual" -> drain(name, core ? 101 : 4, AS_IT_IS);
            case "drain-transacted" -> drain(name, SESSION_TRANSACTED, AS_IT_IS);
            case "priorities" -> drain("priorities." + name, SESSION_TRANSACTED, (n, m, p) -> p.setPriority(n * 7 % 10));
            case "durable" -> durable(10);
            case "shared" -> shared(3, 3);
            case "virtual-topics" -> virtualTopics(Math.max(1, count / 100), 3);
            case "groups" -> throughQueue(NON_PERSISTENT, 10, this::putInGroup);
            case "drain-groups" -> drainGroups(10);
            case "scheduled" -> scheduled();
            case "queues" -> queues(count / 10, number -> name + "." + number);
            case "policies" -> queues(count / 10, number -> "team" + number % 200 + "." + name + "." + number);
            default -> throw new IllegalArgumentException("No job is called " + job);
        }
        for (AutoCloseable connection : connections) connection.close();
    }

    /** A persistent send waits for its receipt, and each persistent message is acknowledged by itself. */
    void stomp(boolean persistent, boolean withLength) throws Exception {
        WideStomp consumer = new WideStomp(URI.create(url)), producer = new WideStomp(URI.create(url));
        connections.addAll(List.of(consumer, producer));
        String destination = "destination:/queue/" + name + "\n";
        consumer.onMessage = ack -> {
            if (persistent) consumer.write("ACK\nid:" + ack + "\n\n");
            received.release();
        };
        consumer.call("SUBSCRIBE\nid:1\n" + destination + "ack:" + (persistent ? "client-individual" : "auto") + "\n", "");
        String headers = "SEND\n" + destination + "persistent:" + persistent + "\nregion:north\n"
                + (withLength ? "content-length:" + body.length() + "\n" : "");
        Send send = persistent ? number -> producer.call(headers, body) : number -> producer.write(headers + "\n" + body);
        measure(() -> flow(1, send));
    }

    void throughQueue(int deliveryMode, int consumers, Prepare prepare) throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE);
        Destination queue = session.createQueue(name);
        for (int i = 0; i < consumers; i++) listen(session(AUTO_ACKNOWLEDGE).createConsumer(queue));
        Send send = sender(session, deliveryMode, number -> queue, prepare);
        measure(() -> flow(1, send));
    }

    void bytes() throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE);
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(session.createQueue(name)));
        MessageProducer producer = session.createProducer(session.createQueue(name));
        byte[] bytes = body.getBytes();
        measure(() -> flow(1, number -> {
            BytesMessage message = session.createBytesMessage();
            message.writeBytes(bytes);
            producer.send(message);
        }));
    }

    /** As Spring's JmsTemplate sends without a pool. */
    void connections() throws Exception {
        Destination queue = session(AUTO_ACKNOWLEDGE).createQueue(name);
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(queue));
        measure(() -> flow(1, number -> {
            try (Connection connection = factory.createConnection()) {
                sender(connection.createSession(false, AUTO_ACKNOWLEDGE), PERSISTENT, n -> queue, AS_IT_IS).run(number);
            }
        }));
    }

    /** As JmsTemplate sends over one shared connection. */
    void sessions() throws Exception {
        Destination queue = session(AUTO_ACKNOWLEDGE).createQueue(name);
        listen(session(AUTO_ACKNOWLEDGE).createConsumer(queue));
        Connection connection = connection(null);
        measure(() -> flow(1, number -> {
            try (Session session = connection.createSession(false, AUTO_ACKNOWLEDGE)) {
                sender(session, PERSISTENT, n -> queue, AS_IT_IS).run(number);
            }
        }));
    }

    /** As JmsTemplate receives: each consumer prefetches a part of the backlog, takes one message and returns the rest. */
    void consumers() throws Exception {
        Destination queue = filled(name, AS_IT_IS);
        Session session = session(AUTO_ACKNOWLEDGE);
        repeat(number -> {
            try (MessageConsumer consumer = session.createConsumer(queue)) {
                next(consumer);
            }
        });
    }

    /** As JmsTemplate.sendAndReceive asks. */
    void temporaryQueues() throws Exception {
        Session server = session(AUTO_ACKNOWLEDGE), session = session(AUTO_ACKNOWLEDGE);
        Destination queue = server.createQueue(name);
        MessageProducer replier = Speed.producer(server, null, NON_PERSISTENT);
        server.createConsumer(queue).setMessageListener(request -> {
            try {
                replier.send(request.getJMSReplyTo(), server.createTextMessage(body));
            } catch (JMSException e) {
                Speed.giveUp(e.toString());
            }
        });
        TemporaryQueue[] replyTo = new TemporaryQueue[1];
        Send send = sender(session, NON_PERSISTENT, number -> queue, (n, message, p) -> message.setJMSReplyTo(replyTo[0]));
        repeat(number -> {
            replyTo[0] = session.createTemporaryQueue();
            try (MessageConsumer consumer = session.createConsumer(replyTo[0])) {
                send.run(number);
                next(consumer);
            }
            replyTo[0].delete();
        });
    }

    /** The queue has 400 messages, since ActiveMQ lists no more. */
    void browse() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        Queue queue = session.createQueue(name);
        Send send = sender(session, PERSISTENT, number -> queue, AS_IT_IS);
        for (int number = 0; number < 400; number++) send.run(number);
        session.commit();
        measure(() -> {
            for (int listed = 0; listed < count; ) {
                try (QueueBrowser browser = session.createBrowser(queue)) {
                    for (var messages = browser.getEnumeration(); messages.hasMoreElements(); listed++) messages.nextElement();
                }
            }
        });
    }

    /** As a transacted listener works: it receives one message, sends another and commits. */
    void forward() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(filled(name, AS_IT_IS));
        MessageProducer producer = session.createProducer(session.createQueue(name + ".next"));
        repeat(number -> {
            producer.send(next(consumer));
            session.commit();
        });
    }

    /** The same work as `forward`, committed in two phases. */
    void xa() throws Exception {
        Destination queue = filled(name, AS_IT_IS);
        XAConnection connection = (core ? new ActiveMQJMSConnectionFactory(url) : new ActiveMQXAConnectionFactory(url)).createXAConnection();
        connections.add(connection);
        connection.start();
        XASession session = connection.createXASession();
        XAResource resource = session.getXAResource();
        MessageConsumer consumer = session.createConsumer(queue);
        MessageProducer producer = session.createProducer(session.createQueue(name + ".next"));
        repeat(number -> {
            Xid xid = new XidImpl(name.getBytes(), 1, (name + number).getBytes());
            resource.start(xid, XAResource.TMNOFLAGS);
            producer.send(next(consumer));
            resource.end(xid, XAResource.TMSUCCESS);
            resource.prepare(xid);
            resource.commit(xid, false);
        });
    }

    /** Each message of a backlog fails once. */
    void rollbacks() throws Exception {
        Destination queue = filled(name, AS_IT_IS);
        if (factory instanceof ActiveMQConnectionFactory classic) classic.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
        Session session = session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        repeat(number -> {
            next(consumer);
            session.rollback();
            next(consumer);
            session.commit();
        });
    }

    void topicSelectors(int subscribers) throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE), reading = session(AUTO_ACKNOWLEDGE);
        Topic topic = session.createTopic(name);
        for (int i = 0; i < subscribers; i++) listen(reading.createConsumer(topic, "region = 'north' AND shop = " + i));
        Send send = sender(session, NON_PERSISTENT, number -> topic, (n, message, p) -> message.setIntProperty("shop", n % subscribers));
        measure(() -> flow(1, send));
    }

    /** Only the catching up is timed. */
    void offlineDurable(int subscribers) throws Exception {
        Session session = session(SESSION_TRANSACTED);
        Topic topic = session.createTopic(name);
        List<Session> sessions = new ArrayList<>();
        for (int i = 0; i < subscribers; i++) sessions.add(session(AUTO_ACKNOWLEDGE));
        for (Session each : sessions) each.createDurableSubscriber(topic, "durable").close();
        Send send = sender(session, PERSISTENT, number -> topic, AS_IT_IS);
        for (int number = 0; number < count; number++) send.run(number);
        measure(() -> {
            for (Session each : sessions) listen(each.createDurableSubscriber(topic, "durable"));
            awaitReceived(count * subscribers);
        });
    }

    /** Only the receiving is timed. It ends with the close, so that the broker has had every acknowledgement. */
    void drain(String queueName, int acknowledgeMode, Prepare prepare) throws Exception {
        Destination queue = filled(queueName, prepare);
        Session session = session(acknowledgeMode);
        measure(() -> {
            MessageConsumer consumer = session.createConsumer(queue);
            for (int number = 0; number < count; number++) {
                Message message = next(consumer);
                if (acknowledgeMode != SESSION_TRANSACTED) message.acknowledge();
                else if (endsBatch(number)) session.commit();
            }
            session.close();
        });
    }

    void drainGroups(int consumers) throws Exception {
        Destination queue = filled(name, this::putInGroup);
        List<Session> sessions = new ArrayList<>();
        for (int i = 0; i < consumers; i++) sessions.add(session(AUTO_ACKNOWLEDGE));
        measure(() -> {
            for (Session session : sessions) listen(session.createConsumer(queue));
            awaitReceived(count);
        });
    }

    /** Each group has four messages, far apart. */
    void putInGroup(int number, Message message, MessageProducer producer) throws JMSException {
        message.setStringProperty("JMSXGroupID", "group-" + number % (count / 4 + 1));
    }

    Destination filled(String queueName, Prepare prepare) throws Exception {
        Session session = session(SESSION_TRANSACTED);
        Destination queue = session.createQueue(queueName);
        Send send = sender(session, PERSISTENT, number -> queue, prepare);
        for (int number = 0; number < count; number++) send.run(number);
        return queue;
    }

    void durable(int subscribers) throws Exception {
        Session session = session(SESSION_TRANSACTED);
        Topic topic = session.createTopic(name);
        for (int i = 0; i < subscribers; i++) listen(session(AUTO_ACKNOWLEDGE).createDurableSubscriber(topic, "durable"));
        Send send = sender(session, PERSISTENT, number -> topic, AS_IT_IS);
        measure(() -> flow(subscribers, send));
    }

    void shared(int subscriptions, int consumersOfEach) throws Exception {
        Session session = session(SESSION_TRANSACTED);
        Topic topic = session.createTopic(name);
        for (int i = 0; i < subscriptions * consumersOfEach; i++)
            listen(session(AUTO_ACKNOWLEDGE, null).createSharedDurableConsumer(topic, name + "-" + i % subscriptions));
        Send send = sender(session, PERSISTENT, number -> topic, AS_IT_IS);
        measure(() -> flow(subscriptions, send));
    }

    void virtualTopics(int topics, int queuesOfEach) throws Exception {
        Session session = session(SESSION_TRANSACTED);
        String prefix = "VirtualTopic." + name + ".";
        for (int i = 0; i < queuesOfEach; i++) {
            Session reading = session(AUTO_ACKNOWLEDGE);
            for (int topic = 0; topic < topics; topic++)
                listen(reading.createConsumer(reading.createQueue("Consumer.c" + i + "." + prefix + topic)));
        }
        Send send = sender(session, PERSISTENT, number -> session.createTopic(prefix + number % topics), AS_IT_IS);
        measure(() -> flow(queuesOfEach, send));
    }

    /** Each message is delayed by 1 to 100 ms, in the way that its client has for that. */
    void scheduled() throws Exception {
        throughQueue(PERSISTENT, 1, (number, message, producer) -> {
            long delay = 1 + number * 37L % 100;
            if (core) producer.setDeliveryDelay(delay);
            else message.setLongProperty("AMQ_SCHEDULED_DELAY", delay);
        });
    }

    interface Numbered<T> {
        T get(int number) throws JMSException;
    }

    /** Making the queues and their consumers is timed too. */
    void queues(int queues, Numbered<String> names) throws Exception {
        Session session = session(AUTO_ACKNOWLEDGE), reading = session(AUTO_ACKNOWLEDGE);
        Send send = sender(session, NON_PERSISTENT, number -> session.createQueue(names.get(number % queues)), AS_IT_IS);
        measure(() -> {
            for (int i = 0; i < queues; i++) listen(reading.createConsumer(reading.createQueue(names.get(i))));
            flow(1, send);
        });
    }

    /** Sends all messages, and returns when each has been received `copies` times. */
    void flow(int copies, Send send) throws Exception {
        int window = Math.min(WINDOW, 1 + WINDOW_BYTES / body.length());
        for (int number = 0; number < count; number++) {
            if (number >= window) awaitReceived(copies);
            send.run(number);
        }
        awaitReceived(copies * Math.min(count, window));
    }

    void repeat(Send step) throws Exception {
        measure(() -> {
            for (int number = 0; number < count; number++) step.run(number);
        });
    }

    static Message next(MessageConsumer consumer) throws JMSException {
        return Objects.requireNonNull(consumer.receive(30_000), "A message is missing.");
    }

    void awaitReceived(int messages) throws Exception {
        if (!received.tryAcquire(messages, 100, TimeUnit.SECONDS)) throw new TimeoutException("Messages are missing.");
    }

    void measure(Action work) throws Exception {
        long cpu = brokerCpu(), start = System.nanoTime();
        work.run();
        answer = (System.nanoTime() - start) + " " + (brokerCpu() - cpu);
    }

    long brokerCpu() {
        return broker.info().totalCpuDuration().orElseThrow().toNanos();
    }

    /** A transacted session commits in batches. */
    Send sender(Session session, int deliveryMode, Numbered<Destination> destinations, Prepare prepare) throws JMSException {
        MessageProducer producer = session.createProducer(null);
        producer.setDeliveryMode(deliveryMode);
        return number -> {
            Message message = session.createTextMessage(body);
            message.setStringProperty("region", "north");
            prepare.run(number, message, producer);
            producer.send(destinations.get(number), message);
            if (session.getTransacted() && endsBatch(number)) session.commit();
        };
    }

    boolean endsBatch(int number) {
        return (number + 1) % BATCH == 0 || number + 1 == count;
    }

    void listen(MessageConsumer consumer) throws JMSException {
        consumer.setMessageListener(message -> received.release());
    }

    Session session(int mode) throws JMSException {
        return session(mode, name + "-" + connections.size());
    }

    /** A session on a connection of its own. */
    Session session(int mode, String clientId) throws JMSException {
        return connection(clientId).createSession(mode == SESSION_TRANSACTED, mode);
    }

    Connection connection(String clientId) throws JMSException {
        if (factory == null) factory = core ? new ActiveMQJMSConnectionFactory(url) : new ActiveMQConnectionFactory(url);
        Connection connection = factory.createConnection();
        connections.add(connection);
        if (clientId != null) connection.setClientID(clientId);
        connection.start();
        return connection;
    }

    public static void main(String[] args) {
        try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in))) {
            for (String line; (line = input.readLine()) != null; ) {
                String[] words = line.split(" ");
                Wide wide = new Wide(words);
                wide.run(words[0]);
                System.out.println(wide.answer);
            }
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }
}
