package orders;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.apache.activemq.command.ActiveMQTopic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.converter.MessageConverter;
import org.springframework.stereotype.Component;

@Component
class Orders {
    private static final Logger log = LoggerFactory.getLogger(Orders.class);

    private final JmsTemplate jms;
    private final JmsTemplate requests;
    private final Bugs bugs;

    Orders(JmsTemplate jms, Bugs bugs) {
        this.jms = jms;
        this.bugs = bugs;
        requests = new JmsTemplate(jms.getConnectionFactory());
        requests.setReceiveTimeout(bugs.has(Bug.LATE_REPLY) ? 1_000 : 30_000);
    }

    @JmsListener(destination = "orders")
    void accept(Order order) throws JMSException {
        String item = order.item().strip();
        MessageConverter json = jms.getMessageConverter();
        Message reply = requests.sendAndReceive("stock", session -> order.correlate(json.toMessage(item, session)));
        log.info("Accepted {}: {}", order.id(), reply == null ? "the stock did not answer" : json.fromMessage(reply));

        jms.convertAndSend("payments", order, order::correlate);
        if (bugs.has(Bug.VIRTUAL_TOPIC_AS_QUEUE)) {
            // A JmsTemplate takes a bare name for a queue's.
            jms.convertAndSend("VirtualTopic.Orders", order, order::correlate);
        } else {
            jms.convertAndSend(new ActiveMQTopic("VirtualTopic.Orders"), order, order::correlate);
        }
    }
}
