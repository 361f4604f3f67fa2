package scenarios.support;

import jakarta.jms.*;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;

/** The broker under test, and options of the ActiveMQ client. */
public final class Clients {
    public static final String FAST_REDELIVERY =
            "jms.redeliveryPolicy.initialRedeliveryDelay=10&jms.redeliveryPolicy.redeliveryDelay=10";
    public static final String NO_REDELIVERY = "jms.redeliveryPolicy.maximumRedeliveries=0";

    public static String url(String... options) {
        String brokerUrl = Objects.requireNonNull(System.getProperty("broker.url"), "Set the property broker.url");
        if (options.length == 0) return brokerUrl;
        return brokerUrl + (brokerUrl.contains("?") ? "&" : "?") + String.join("&", options);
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
