package joram;

import jakarta.jms.ConnectionFactory;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.naming.Context;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.api.jms.ActiveMQJMSClient;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.jndi.ReadOnlyContext;
import org.objectweb.jtests.jms.admin.Admin;

/** Points the JORAM suite at the broker in the property broker.url, with new destinations for each test. */
public class BrokerAdmin implements Admin {
    /** Whether the suite runs with Artemis's client, not with ActiveMQ Classic's. */
    private static final boolean CORE = "core".equals(System.getProperty("client"));

    private final Map<String, Object> bindings = new HashMap<>();

    /** By default Classic's client accepts more property types than JMS allows, and fewer object bodies. */
    private static ConnectionFactory factory() {
        if (CORE) return new ActiveMQJMSConnectionFactory(System.getProperty("broker.url"));
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(System.getProperty("broker.url"));
        factory.setNestedMapAndListEnabled(false);
        factory.setTrustedPackages(List.of("java.lang", "java.util"));
        return factory;
    }

    @Override
    public String getName() {
        return System.getProperty("broker.url");
    }

    @Override
    public Context createContext() {
        return new ReadOnlyContext(new Hashtable<>(), bindings);
    }

    @Override
    public void createConnectionFactory(String name) {
        bindings.put(name, factory());
    }

    @Override
    public void createQueueConnectionFactory(String name) {
        bindings.put(name, factory());
    }

    @Override
    public void createTopicConnectionFactory(String name) {
        bindings.put(name, factory());
    }

    @Override
    public void createQueue(String name) {
        String unique = name + "." + UUID.randomUUID();
        bindings.put(name, CORE ? ActiveMQJMSClient.createQueue(unique) : new ActiveMQQueue(unique));
    }

    @Override
    public void createTopic(String name) {
        String unique = name + "." + UUID.randomUUID();
        bindings.put(name, CORE ? ActiveMQJMSClient.createTopic(unique) : new ActiveMQTopic(unique));
    }

    // The broker is already running, and names are never used twice, so nothing needs starting or deleting.
    @Override public void deleteConnectionFactory(String name) {}
    @Override public void deleteQueueConnectionFactory(String name) {}
    @Override public void deleteTopicConnectionFactory(String name) {}
    @Override public void deleteQueue(String name) {}
    @Override public void deleteTopic(String name) {}
    @Override public void startServer() {}
    @Override public void stopServer() {}
    @Override public void start() {}
    @Override public void stop() {}
}
