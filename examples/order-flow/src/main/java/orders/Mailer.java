package orders;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
class Mailer {
    private static final Logger log = LoggerFactory.getLogger(Mailer.class);

    @JmsListener(
            destination = "tracking",
            containerFactory = "topicListeners",
            concurrency = "#{@bugs.has('TOPIC_CONCURRENCY') ? '3-3' : '1'}")
    void mail(Order order) {
        log.info("Mailed {}", order.id());
    }
}
