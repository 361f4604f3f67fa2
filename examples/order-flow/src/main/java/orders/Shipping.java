package orders;

import org.apache.activemq.command.ActiveMQTopic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.JmsHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

@Component
class Shipping {
    private static final Logger log = LoggerFactory.getLogger(Shipping.class);

    private final JmsTemplate jms;
    private final Bugs bugs;

    Shipping(JmsTemplate jms, Bugs bugs) {
        this.jms = jms;
        this.bugs = bugs;
    }

    @JmsListener(destination = "shipping")
    void ship(Order order, @Header(JmsHeaders.REDELIVERED) boolean redelivered) {
        if (bugs.has(Bug.REDELIVERY_DELAY) && order.item().equals("piano") && !redelivered) {
            throw new IllegalStateException("No van is free for a piano");
        }
        jms.convertAndSend(new ActiveMQTopic("tracking"), order, order::correlate);
        log.info("Shipped {}", order.id());
    }
}
