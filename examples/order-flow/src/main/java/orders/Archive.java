package orders;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Polls for receipts instead of listening. */
@Component
class Archive {
    private static final Logger log = LoggerFactory.getLogger(Archive.class);

    private final JmsTemplate polls;

    Archive(JmsTemplate jms) {
        polls = new JmsTemplate(jms.getConnectionFactory());
        polls.setMessageConverter(jms.getMessageConverter());
        polls.setReceiveTimeout(200);
    }

    @Scheduled(fixedDelay = 1_000)
    void poll() {
        while (polls.receiveAndConvert("receipts") instanceof Order order) log.info("Archived {}", order.id());
    }
}
