package scenarios.support;

import jakarta.jms.*;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;

/** The broker under test, and its client: ActiveMQ Classic's, or Artemis's if the property client is "core". */
public final class Clients {
    public static final boolean CORE = "core".equals(System.getProperty("client"));
    public static final String FAST_REDELIVERY =
            "jms.redeliveryPolicy.initialRedeliveryDelay=10&jms.redeliveryPolicy.redeliveryDelay=10";
    public static final String NO_REDELIVERY = "jms.redeliveryPolicy.maximumRedeliveries=0";

    public static String url(String... options) {
        String brokerUrl = Objects.requireNonNull(System.getProperty("broker.url"), "Set the property broker.url");
        String query = CORE ? coreOptions(String.join("&", options)) : String.join("&", options);
        return query.isEmpty() ? brokerUrl : brokerUrl + (brokerUrl.contains("?") ? "&" : "?") + query;
    }

    /** Artemis's counterparts of Classic's options. Those that have none are left out. */
    private static String coreOptions(String query) {
        return query.replace("jms.alwaysSyncSend", "blockOnNonDurableSend")
                .replace("jms.useCompression", "compressLargeMessage")
                .replaceAll("jms.prefetchPolicy.all=([01])\\b", "consumerWindowSize=$1")
                .replaceAll("(jms|wireFormat)\\.[^&]*&?", "")
                .replaceAll("&$", "");
    }

    public static ConnectionFactory connectionFactory(String url) {
        return CORE ? coreFactory(url) : factory(url);
    }

    public static XAConnectionFactory xaFactory() {
        return CORE ? (XAConnectionFactory) coreFactory(url()) : new ActiveMQXAConnectionFactory(url());
    }

    /** Artemis's client is on only some of the class paths that this file is compiled with. */
    public static ConnectionFactory coreFactory(String url) {
        try {
            Class<?> type = Class.forName("org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory");
            return (ConnectionFactory) type.getConstructor(String.class).newInstance(url);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Closes the connection's socket with no goodbye. */
    public static void cut(Connection connection) throws Exception {
        if (!CORE) {
            socketOf(connection).close();
            return;
        }
        Object at = connection;
        for (String method : List.of("getSessionFactory", "getConnection", "getTransportConnection", "forceClose")) {
            at = at.getClass().getMethod(method).invoke(at);
        }
    }

    public static String prefetch(int size) {
        return "jms.prefetchPolicy.all=" + size;
    }

    public static ActiveMQConnectionFactory factory(String url) {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
        factory.setTrustedPackages(List.of("java.lang", "java.util"));
        return factory;
    }

    public static Socket socketOf(Connection connection) {
        return ((ActiveMQConnection) connection).getTransport().narrow(Socket.class);
    }
}
