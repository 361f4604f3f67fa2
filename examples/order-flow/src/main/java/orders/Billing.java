package orders;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
class Billing {
    private static final Logger log = LoggerFactory.getLogger(Billing.class);

    /** The broker copies what is published to the topic VirtualTopic.Orders into this queue, which threads can share. */
    @JmsListener(
            destination = "Consumer.#{@bugs.has('DOTTED_CONSUMER_NAME') ? 'billing.eu' : 'billing'}.VirtualTopic.Orders",
            concurrency = "2-2")
    void bill(Order order) {
        log.info("Billed {}", order.id());
    }
}
