package crash;

import jakarta.jms.*;
import java.io.IOException;

/**
 * What the ledger's workers do, in any protocol. Destinations are written as STOMP writes them. A message is known by its
 * name, from which its body, priority and correlation id follow, so each receive also checks those.
 */
interface Client extends AutoCloseable {
    interface Factory {
        Client connect(boolean transacted, String clientId) throws Exception;
    }

    String PADDING = " ".repeat(700);
    /** Marks the end of a backlog. With the lowest priority it comes last in either order. */
    String END = "end";

    void send(String destination, String name) throws Exception;

    /** Replaces the consumer. For a topic it is durable, and has the client id as its name. The selector may be null. */
    void listen(String destination, String selector) throws Exception;

    /** The next message's name, or null if none comes in time. */
    String receive(int timeoutMs) throws Exception;

    void commit() throws Exception;

    static int priorityOf(String name) {
        return name.equals(END) ? 0 : Math.floorMod(name.hashCode() * 7, 10);
    }

    static String checked(String body, int priority, String correlationId) {
        String name = body.trim();
        if (!body.equals(name + PADDING) || priority != priorityOf(name) || !name.equals(correlationId)) {
            CrashLedger.wrong(name + " has changed: priority " + priority + ", correlation id " + correlationId);
        }
        return name;
    }

    /** OpenWire or Core, by the factory. */
    class Jms implements Client {
        final Connection connection;
        final Session session;
        final MessageProducer producer;
        MessageConsumer consumer;

        Jms(ConnectionFactory factory, boolean transacted, String clientId) throws JMSException {
            connection = factory.createConnection();
            try {
                connection.setClientID(clientId);
                connection.start();
                session = connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE);
                producer = session.createProducer(null);
            } catch (JMSException e) {
                connection.close();
                throw e;
            }
        }

        public void send(String destination, String name) throws JMSException {
            Message message = session.createTextMessage(name + PADDING);
            message.setJMSCorrelationID(name);
            // Only Core's sends are checked for a repeated id.
            if (destination.equals(CrashLedger.REPEATED)) message.setStringProperty("_AMQ_DUPL_ID", name);
            producer.send(destinationOf(destination), message, DeliveryMode.PERSISTENT, priorityOf(name), 0);
        }

        public void listen(String destination, String selector) throws JMSException {
            if (consumer != null) consumer.close();
            if (!(destinationOf(destination) instanceof Topic topic)) {
                consumer = session.createConsumer(destinationOf(destination), selector);
            } else if (connection instanceof org.apache.activemq.ActiveMQConnection) {
                consumer = session.createDurableSubscriber(topic, connection.getClientID(), selector, false);
            } else {
                consumer = session.createSharedDurableConsumer(topic, connection.getClientID(), selector);
            }
        }

        public String receive(int timeoutMs) throws JMSException {
            TextMessage message = (TextMessage) consumer.receive(timeoutMs);
            return message == null ? null : checked(message.getText(), message.getJMSPriority(), message.getJMSCorrelationID());
        }

        public void commit() throws JMSException {
            session.commit();
        }

        public void close() throws JMSException {
            connection.close();
        }

        Destination destinationOf(String destination) throws JMSException {
            String name = destination.split("/")[2];
            return destination.startsWith("/topic/") ? session.createTopic(name) : session.createQueue(name);
        }
    }

    class OverStomp implements Client {
        static final int PREFETCH = 100;

        final Stomp stomp;
        final boolean transacted;
        final String clientId;
        int transaction;
        int subscription;

        OverStomp(String url, boolean transacted, String clientId) throws IOException {
            stomp = new Stomp(url, "client-id:" + clientId);
            this.transacted = transacted;
            this.clientId = clientId;
            if (transacted) stomp.write("BEGIN", "", "transaction:" + transaction);
        }

        public void send(String destination, String name) throws IOException {
            String[] headers = {
                "destination:" + destination, "persistent:true", "priority:" + priorityOf(name), "correlation-id:" + name
            };
            if (transacted) stomp.write("SEND\ntransaction:" + transaction, name + PADDING, headers);
            else stomp.request("SEND", name + PADDING, headers);
        }

        public void listen(String destination, String selector) throws IOException {
            if (subscription > 0) stomp.write("UNSUBSCRIBE", "", "id:" + subscription);
            String command = "SUBSCRIBE\nactivemq.prefetchSize:" + PREFETCH;
            if (selector != null) command += "\nselector:" + selector;
            if (destination.startsWith("/topic/")) command += "\nactivemq.subscriptionName:" + clientId;
            stomp.request(command, "", "id:" + ++subscription, "destination:" + destination, "ack:client-individual");
        }

        /** Only for a transacted client. */
        public String receive(int timeoutMs) throws IOException {
            Stomp.Frame frame = stomp.receive(timeoutMs);
            if (frame == null) return null;
            stomp.write("ACK", "", Stomp.naming(frame, "transaction:" + transaction));
            return checked(frame.body(), Integer.parseInt(frame.headers().get("priority")), frame.headers().get("correlation-id"));
        }

        public void commit() throws IOException {
            stomp.request("COMMIT", "", "transaction:" + transaction++);
            stomp.write("BEGIN", "", "transaction:" + transaction);
        }

        public void close() throws IOException {
            try (stomp) {
                stomp.request("DISCONNECT", "");
            }
        }
    }
}
