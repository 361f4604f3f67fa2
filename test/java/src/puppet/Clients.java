package puppet;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.*;
import java.util.concurrent.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Any number of clients, each with one session, driven a line at a time: the client's name, a command and its
 * arguments, separated by tabs. The answer is "ok" and a result, or "thrown" and the exception.
 */
public class Clients {
    private Connection connection;
    private Session session;
    private MessageProducer producer;
    private MessageConsumer consumer;
    private Message last;
    private final BlockingQueue<JMSException> reported = new LinkedBlockingQueue<>();

    public static void main(String[] args) throws Exception {
        Map<String, Clients> clients = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Deque<String> words = new ArrayDeque<>(List.of(line.split("\t", -1)));
            String name = words.pop();
            try {
                Object result = clients.computeIfAbsent(name, key -> new Clients()).run(name, words.pop(), words);
                System.out.println("ok " + result);
            } catch (Exception e) {
                System.out.println("thrown " + describe(e));
            }
        }
        System.exit(0);
    }

    /** Artemis's client is on only some of the class paths that this file is compiled with. */
    private static ConnectionFactory factoryFor(String url) throws Exception {
        if (!url.startsWith("core:")) return new ActiveMQConnectionFactory(url);
        Class<?> type = Class.forName("org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory");
        return (ConnectionFactory) type.getConstructor(String.class).newInstance(url.substring("core:".length()));
    }

    private static String describe(Exception e) {
        return e == null ? null : (e.getClass().getSimpleName() + ": " + e.getMessage()).replace('\n', ' ');
    }

    private Object run(String name, String command, Deque<String> words) throws Exception {
        switch (command) {
            case "connect" -> {
                connection = factoryFor(words.pop()).createConnection();
                if (!name.isEmpty()) connection.setClientID(name);
                connection.setExceptionListener(reported::add);
                int mode = Session.class.getField(words.pop()).getInt(null);
                session = connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
                producer = session.createProducer(null);
            }
            case "start" -> connection.start();
            case "send" -> {
                return send(destination(words.pop()), words.pop(), words);
            }
            case "consume" -> {
                Destination from = destination(words.pop());
                String selector = words.pop();
                String durable = words.pop();
                consumer = durable.isEmpty()
                        ? session.createConsumer(from, selector)
                        : session.createDurableSubscriber((Topic) from, durable, selector, false);
            }
            case "share" -> consumer = share(words.pop(), words.pop());
            case "second-subscriber" -> connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createConsumer(destination(words.pop()));
            case "receive" -> {
                Message message = consumer.receive(Long.parseLong(words.pop()));
                if (message == null) return null;
                last = message;
                return ((TextMessage) message).getText() + "\t" + message.getJMSMessageID() + "\t" + message.getJMSRedelivered();
            }
            case "browse" -> {
                List<String> texts = new ArrayList<>();
                try (QueueBrowser browser = session.createBrowser(session.createQueue(words.pop()))) {
                    for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); )
                        texts.add(((TextMessage) all.nextElement()).getText());
                }
                return String.join(" ", texts);
            }
            case "fail" -> consumer.setMessageListener(message -> {
                throw new IllegalArgumentException("no such customer");
            });
            case "reported" -> {
                return describe(reported.poll(20, TimeUnit.SECONDS));
            }
            case "property" -> {
                return last.getObjectProperty(words.pop());
            }
            case "destination" -> {
                return ((jakarta.jms.Queue) last.getJMSDestination()).getQueueName();
            }
            case "temporary-queue" -> session.createTemporaryQueue();
            case "unsubscribe" -> session.unsubscribe(words.pop());
            case "acknowledge" -> last.acknowledge();
            case "commit" -> session.commit();
            case "rollback" -> session.rollback();
            case "close-consumer" -> consumer.close();
            case "close-session" -> session.close();
            case "close" -> connection.close();
            default -> throw new IllegalArgumentException(command);
        }
        return "";
    }

    /** Options are "non-persistent", "ttl=MS", "priority=N", "NAME=NUMBER" and "NAME='STRING'". */
    private String send(Destination to, String text, Deque<String> options) throws JMSException {
        Message message = session.createTextMessage(text);
        int mode = options.remove("non-persistent") ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
        long timeToLive = 0;
        int priority = Message.DEFAULT_PRIORITY;
        for (String option : options) {
            String[] pair = option.split("=", 2);
            if (pair[0].equals("ttl")) timeToLive = Long.parseLong(pair[1]);
            else if (pair[0].equals("priority")) priority = Integer.parseInt(pair[1]);
            else if (pair[1].startsWith("'")) message.setStringProperty(pair[0], pair[1].replace("'", ""));
            else message.setIntProperty(pair[0], Integer.parseInt(pair[1]));
        }
        producer.send(to, message, mode, priority, timeToLive);
        return message.getJMSMessageID();
    }

    /** JMS 1.1, which this file is also compiled with, has no shared subscriptions. */
    private MessageConsumer share(String topic, String name) throws Exception {
        return (MessageConsumer) Session.class.getMethod("createSharedConsumer", Topic.class, String.class)
                .invoke(session, destination(topic), name);
    }

    private Destination destination(String name) throws JMSException {
        return name.startsWith("topic://") ? session.createTopic(name.substring(8)) : session.createQueue(name);
    }
}
