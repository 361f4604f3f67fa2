package joram;

import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.naming.Context;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.jndi.ReadOnlyContext;
import org.objectweb.jtests.jms.admin.Admin;

/** Points the JORAM suite at the broker in the property broker.url, with new destinations for each test. */
public class BrokerAdmin implements Admin {
    private final Map<String, Object> bindings = new HashMap<>();

    /** By default the client accepts more property types than JMS allows, and fewer object bodies. */
    private static ActiveMQConnectionFactory factory() {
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
        bindings.put(name, new ActiveMQQueue(name + "." + UUID.randomUUID()));
    }

    @Override
    public void createTopic(String name) {
        bindings.put(name, new ActiveMQTopic(name + "." + UUID.randomUUID()));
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
