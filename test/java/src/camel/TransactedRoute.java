package camel;

import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.jms.connection.JmsTransactionManager;

/**
 * A Camel route that forwards in a JMS transaction, and fails after forwarding: "flaky" on its first two
 * deliveries, "poison" always. Prints what came out. Arguments: the broker URL, then the bodies to send.
 */
public class TransactedRoute extends RouteBuilder {
    @Override
    public void configure() {
        errorHandler(noErrorHandler());
        from("transacted:camel.in?concurrentConsumers=3&cacheLevelName=CACHE_CONSUMER")
                .setBody(simple("${body} on delivery ${header.JMSXDeliveryCount}"))
                .to("transacted:camel.out")
                .filter(simple("${body} regex 'poison.*|flaky on delivery [12]'"))
                .throwException(IllegalStateException.class, "cannot digest ${body}");
        from("plain:camel.echo").setBody(simple("re ${body}"));
    }

    public static void main(String[] args) throws Exception {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(args[0]);
        factory.getRedeliveryPolicy().setInitialRedeliveryDelay(10);
        factory.getRedeliveryPolicy().setRedeliveryDelay(10);
        try (DefaultCamelContext camel = new DefaultCamelContext()) {
            camel.addComponent("transacted",
                    JmsComponent.jmsComponentTransacted(factory, new JmsTransactionManager(factory)));
            camel.addComponent("plain", JmsComponent.jmsComponentAutoAcknowledge(factory));
            camel.addRoutes(new TransactedRoute());
            camel.start();
            ProducerTemplate producer = camel.createProducerTemplate();
            ConsumerTemplate consumer = camel.createConsumerTemplate();

            for (int i = 1; i < args.length; i++) producer.sendBody("plain:camel.in", args[i]);
            System.out.println("reply: " + producer.requestBody("plain:camel.echo", "ping"));
            System.out.println("dead: " + consumer.receiveBody("plain:ActiveMQ.DLQ", 60_000));
            // One body is poison, so one fewer comes out.
            for (int i = 2; i < args.length; i++) {
                System.out.println("out: " + consumer.receiveBody("plain:camel.out", 60_000));
            }
            camel.getRouteController().stopAllRoutes();
            System.out.println("left over: " + consumer.receiveBody("plain:camel.out", 500));
            System.out.println("left over: " + consumer.receiveBody("plain:camel.in", 500));
        }
        System.exit(0);
    }
}
