package corpus;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.jms.connection.JmsTransactionManager;

/** Correct Camel routes. */
class Camel extends Client {
    private ProducerTemplate start(JmsComponent jms, LambdaRouteBuilder routes) throws Exception {
        DefaultCamelContext camel = closeAtEnd(new DefaultCamelContext());
        camel.addComponent("jms", jms);
        RouteBuilder.addRoutes(camel, routes);
        camel.start();
        return camel.createProducerTemplate();
    }

    public void transactedRouteThatFailsOnce() throws Exception {
        var factory = factory();
        AtomicBoolean failed = new AtomicBoolean();
        start(JmsComponent.jmsComponentTransacted(factory, new JmsTransactionManager(factory)), routes -> {
            routes.errorHandler(routes.noErrorHandler());
            routes.from("jms:orders?concurrentConsumers=2").to("jms:invoices").process(exchange -> {
                if (!failed.getAndSet(true)) throw new IllegalStateException("A passing failure");
            });
            routes.from("jms:invoices").process(exchange -> handled.release());
        });
        awaitHandled(trickle(queue("orders"), message -> {}));
    }

    public void requestAndReply() throws Exception {
        ProducerTemplate producer = start(JmsComponent.jmsComponentAutoAcknowledge(factory()),
                routes -> routes.from("jms:stock").setBody(routes.simple("${body} is in stock")));
        for (String options : new String[] {"", "&replyTo=shared", "&replyTo=own&replyToType=Exclusive"}) {
            for (int i = 0; i < 3; i++) {
                Object reply = producer.requestBody("jms:stock?requestTimeout=" + TIMEOUT_MS + options, "tea");
                check("tea is in stock".equals(reply), "The reply was " + reply);
            }
        }
    }
}
