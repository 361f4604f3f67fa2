package bench;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.jms.*;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/**
 * Consumers with selectors, on messages of 1 KiB. Each input line is a job, and is answered with one line of milliseconds.
 * A message that is missing, out of order or with the wrong consumer ends the program.
 */
public class Selecting {
    static final int CONSUMERS = 100;
    static final int CONNECTIONS = 10;
    static final int REQUESTS = 21;

    final String url;
    final String queue;
    final int deliveryMode;
    final int count;
    final List<Connection> connections = new ArrayList<>();

    Selecting(String url, String queue, String mode, int count) {
        this.url = url;
        this.queue = queue;
        this.deliveryMode = mode.equals("persistent") ? PERSISTENT : NON_PERSISTENT;
        this.count = count;
    }

    /** Each kind gives a consumer the messages whose `n` ends in its own two digits. */
    static String selector(String kind, int consumer) {
        return switch (kind) {
            case "equality" -> "tenant = 't" + consumer + "'";
            case "range" -> "amount >= " + consumer * 1000 + " AND amount < " + (consumer + 1) * 1000;
            case "IN" -> "shop IN ('s" + consumer + "', 's" + (consumer + 100) + "', 's" + (consumer + 200) + "')";
            case "LIKE" -> "path LIKE 'orders/" + consumer + "/%'";
            case "AND" -> "zone = 'z" + consumer % 10 + "' AND shelf = " + consumer / 10 + " AND n >= 0";
            default -> throw new IllegalArgumentException("No selector is called " + kind);
        };
    }

    void fill() throws JMSException {
        Session session = connect(new ActiveMQConnectionFactory(url)).createSession(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(session.createQueue(queue));
        Random random = new Random(1);
        for (int n = 0; n < count; n++) {
            int consumer = n % CONSUMERS;
            Message message = Speed.message(session);
            message.setJMSCorrelationID(UUID.randomUUID().toString());
            message.setIntProperty("n", n);
            message.setStringProperty("tenant", "t" + consumer);
            message.setDoubleProperty("amount", (consumer + random.nextDouble()) * 1000);
            message.setStringProperty("shop", "s" + n % 300);
            message.setStringProperty("path", "orders/" + consumer + "/" + n);
            message.setStringProperty("zone", "z" + consumer % 10);
            message.setIntProperty("shelf", consumer / 10);
            producer.send(message, deliveryMode, random.nextInt(10), 0);
            if (n % 1000 == 999 || n == count - 1) session.commit();
        }
    }

    /** Opens the consumers, sends the messages if told to, and waits until the broker has every acknowledgement. */
    void consume(String kind, boolean sending) throws Exception {
        CountDownLatch left = new CountDownLatch(count);
        for (int i = 0; i < CONNECTIONS; i++) connect(new ActiveMQConnectionFactory(url));
        for (int consumer = 0; consumer < CONSUMERS; consumer++) {
            Session session = connections.get(consumer % CONNECTIONS).createSession(Session.AUTO_ACKNOWLEDGE);
            int[] expected = {consumer};
            session.createConsumer(session.createQueue(queue), selector(kind, consumer)).setMessageListener(message -> {
                try {
                    if (message.getIntProperty("n") != expected[0]) Speed.giveUp("expected " + expected[0] + ", got " + message);
                } catch (JMSException e) {
                    Speed.giveUp(e.toString());
                }
                expected[0] += CONSUMERS;
                left.countDown();
            });
        }
        if (sending) fill();
        if (!left.await(Load.GIVE_UP_MS, TimeUnit.MILLISECONDS)) Speed.giveUp(left.getCount() + " messages did not arrive");
    }

    /** For each request, the time from opening a consumer to getting the reply that waits behind the backlog. */
    List<Double> replies(String protocol, int stompPort) throws Exception {
        Session sender = connect(new ActiveMQConnectionFactory(url)).createSession(Session.SESSION_TRANSACTED);
        MessageProducer producer = Speed.producer(sender, sender.createQueue(queue), deliveryMode);
        ConnectionFactory factory = protocol.equals("Core") ? new ActiveMQJMSConnectionFactory(url) : new ActiveMQConnectionFactory(url);
        Session session = connect(factory).createSession(Session.AUTO_ACKNOWLEDGE);
        List<Double> times = new ArrayList<>();
        try (Stomp stomp = new Stomp(stompPort)) {
            for (int request = 0; request < REQUESTS; request++) {
                String id = UUID.randomUUID().toString();
                Message reply = sender.createTextMessage(id);
                reply.setJMSCorrelationID(id);
                producer.send(reply);
                sender.commit();
                String selector = "JMSCorrelationID = '" + id + "'";
                long start = System.nanoTime();
                String text;
                if (protocol.equals("STOMP")) {
                    text = stomp.ask("SUBSCRIBE\nid:1\ndestination:/queue/" + queue + "\nselector:" + selector);
                    stomp.ask("UNSUBSCRIBE\nid:1\nreceipt:1");
                } else {
                    try (MessageConsumer consumer = session.createConsumer(session.createQueue(queue), selector)) {
                        text = consumer.receive(Load.GIVE_UP_MS).getBody(String.class);
                    }
                }
                times.add((System.nanoTime() - start) / 1e6);
                if (!text.endsWith(id)) Speed.giveUp("expected " + id + ", got " + text);
            }
        }
        return times;
    }

    static class Stomp implements AutoCloseable {
        final Socket socket;
        final InputStream input;

        Stomp(int port) throws IOException {
            socket = new Socket("127.0.0.1", port);
            socket.setTcpNoDelay(true);
            input = new BufferedInputStream(socket.getInputStream());
            ask("CONNECT\naccept-version:1.2\nhost:localhost");
        }

        /** Sends a frame without a body, and returns the next frame. */
        String ask(String frame) throws IOException {
            socket.getOutputStream().write((frame + "\n\n\0").getBytes(ISO_8859_1));
            StringBuilder answer = new StringBuilder();
            for (int c = input.read(); c > 0; c = input.read()) answer.append((char) c);
            return answer.toString();
        }

        public void close() throws IOException {
            socket.close();
        }
    }

    Connection connect(ConnectionFactory factory) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.start();
        return connection;
    }

    /** A line is "JOB URL QUEUE MODE COUNT", and then the kind of selector, or the protocol and the STOMP port. */
    public static void main(String[] args) {
        try (Scanner input = new Scanner(System.in)) {
            while (input.hasNext()) {
                String job = input.next();
                Selecting bench = new Selecting(input.next(), input.next(), input.next(), input.nextInt());
                List<Double> times = new ArrayList<>();
                long start = System.nanoTime();
                switch (job) {
                    case "fill" -> bench.fill();
                    case "drain" -> bench.consume(input.next(), false);
                    case "stream" -> bench.consume(input.next(), true);
                    default -> times.addAll(bench.replies(input.next(), input.nextInt()));
                }
                // Closing waits for the broker, so the acknowledgements are included.
                for (Connection connection : bench.connections) connection.close();
                if (times.isEmpty()) times.add((System.nanoTime() - start) / 1e6);
                System.out.println(times);
            }
        } catch (Exception e) {
            Speed.giveUp(e.toString());
        }
        System.exit(0);
    }
}
