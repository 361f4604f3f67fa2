package orders;

import org.apache.activemq.ActiveMQConnectionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.JmsHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

@Component
class Payments {
    private static final Logger log = LoggerFactory.getLogger(Payments.class);

    private final JmsTemplate jms;
    private final JmsTemplate toShipping;
    private final Bugs bugs;

    Payments(JmsTemplate jms, Bugs bugs, @Value("${spring.activemq.broker-url}") String brokerUrl) {
        this.jms = jms;
        this.bugs = bugs;
        if (bugs.has(Bug.SHIPS_TWICE)) {
            // A template joins the listener's transaction only if both use the same connection factory.
            toShipping = new JmsTemplate(new ActiveMQConnectionFactory(brokerUrl));
            toShipping.setMessageConverter(jms.getMessageConverter());
        } else {
            toShipping = jms;
        }
    }

    @JmsListener(destination = "payments")
    void charge(Order order, @Header(JmsHeaders.REDELIVERED) boolean redelivered) {
        toShipping.convertAndSend(bugs.has(Bug.MISSPELLED_QUEUE) ? "shiping" : "shipping", order, order::correlate);
        // The first try for coffee always fails. That is harmless as long as the rollback also undoes the send.
        if (order.item().equals("coffee") && !redelivered) throw new IllegalStateException("The bank timed out");
        jms.convertAndSend("receipts", order, order::correlate);
        log.info("Charged {}", order.id());
    }
}
