package versions;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import javax.jms.*;

/**
 * Usage: Exchange URL FOLDER... Each folder holds the jars of one ActiveMQ client, which gets a class loader of its own.
 * For each pair of clients, one sends and the other prints what it sees.
 */
public class Exchange {
    private static final long PATIENCE_MS = 60_000;

    public static void main(String[] args) throws Exception {
        List<Connection> clients = new ArrayList<>();
        for (int i = 1; i < args.length; i++) clients.add(connect(args[0], new File(args[i])));
        for (Connection client : clients) System.out.println("version " + call(client, "getProtocolVersion"));
        for (Connection from : clients) for (Connection to : clients) System.out.println(exchange(from, to));
        for (Connection client : clients) client.close();
    }

    private static Connection connect(String url, File folder) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (File jar : folder.listFiles()) jars.add(jar.toURI().toURL());
        ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]), Exchange.class.getClassLoader());
        Object factory = loader.loadClass("org.apache.activemq.ActiveMQConnectionFactory")
            .getConstructor(String.class).newInstance(url + "?jms.redeliveryPolicy.initialRedeliveryDelay=0");
        // Each copy of the client numbers its connections from 1, and only this tells them apart for certain.
        factory.getClass().getMethod("setConnectionIDPrefix", String.class).invoke(factory, "ID:" + UUID.randomUUID());
        Connection connection = ((ConnectionFactory) factory).createConnection();
        connection.setClientID(UUID.randomUUID().toString());
        connection.start();
        return connection;
    }

    private static String exchange(Connection from, Connection to) throws Exception {
        String name = UUID.randomUUID().toString();
        Session sending = from.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Session receiving = to.createSession(true, Session.SESSION_TRANSACTED);
        MessageConsumer consumers = sending.createConsumer(sending.createTopic("ActiveMQ.Advisory.Consumer.Queue." + name));
        MessageConsumer expired = sending.createConsumer(sending.createTopic("ActiveMQ.Advisory.Expired.Queue." + name));
        MessageProducer producer = sending.createProducer(sending.createQueue(name));
        TemporaryQueue replies = sending.createTemporaryQueue();

        TextMessage stale = sending.createTextMessage("stale");
        stale.setJMSCorrelationID("too late");
        stale.setIntProperty("n", 1);
        producer.send(stale, DeliveryMode.NON_PERSISTENT, 4, 1);
        while (System.currentTimeMillis() <= stale.getJMSExpiration()) Thread.sleep(1);
        TextMessage text = sending.createTextMessage("h\u00e9llo");
        text.setJMSReplyTo(replies);
        text.setStringProperty("JMSXGroupID", "group");
        text.setIntProperty("n", 2);
        producer.send(text, DeliveryMode.PERSISTENT, 7, 0);
        MapMessage map = sending.createMapMessage();
        map.setLong("total", 1L << 40);
        map.setIntProperty("n", 3);
        producer.send(map);

        List<Object> seen = new ArrayList<>();
        MessageConsumer consumer = receiving.createConsumer(receiving.createQueue(name), "n > 0");
        consumer.receive(PATIENCE_MS);
        receiving.rollback();
        TextMessage got = (TextMessage) consumer.receive(PATIENCE_MS);
        seen.add(got.getText().equals(text.getText()) && got.getJMSMessageID().equals(text.getJMSMessageID()));
        seen.addAll(List.of(got.getJMSPriority(), got.getStringProperty("JMSXGroupID"), got.getJMSRedelivered()));
        seen.add(((MapMessage) consumer.receive(PATIENCE_MS)).getLong("total"));
        receiving.createProducer(got.getJMSReplyTo()).send(receiving.createTextMessage("answer"));
        receiving.commit();
        seen.add(((TextMessage) sending.createConsumer(replies).receive(PATIENCE_MS)).getText());
        seen.add(call(call(consumers.receive(PATIENCE_MS), "getDataStructure"), "getSelector"));
        seen.add(((Message) call(expired.receive(PATIENCE_MS), "getDataStructure")).getJMSCorrelationID());
        consumer.close();
        seen.add(sending.createBrowser(sending.createQueue(name)).getEnumeration().hasMoreElements());

        MessageConsumer subscriber = receiving.createDurableSubscriber(receiving.createTopic(name), name);
        sending.createProducer(sending.createTopic(name)).send(sending.createTextMessage("news"));
        seen.add(((TextMessage) subscriber.receive(PATIENCE_MS)).getText());
        receiving.commit();
        receiving.close();
        sending.close();
        return seen.toString();
    }

    private static Object call(Object target, String method) throws Exception {
        return target.getClass().getMethod(method).invoke(target);
    }
}
