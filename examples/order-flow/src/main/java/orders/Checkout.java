package orders;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;

/** Places order-1001, order-1002 and so on, once the listeners have started. */
@Component
class Checkout implements ApplicationRunner {
    private static final Logger log = LoggerFactory.getLogger(Checkout.class);
    private static final List<String> ITEMS = List.of("tea", "coffee", "rice", "piano", "saffron");

    private final JmsTemplate jms;
    private final Bugs bugs;
    private final int count;

    Checkout(JmsTemplate jms, Bugs bugs, @Value("${orders}") int count) {
        this.jms = jms;
        this.bugs = bugs;
        this.count = count;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        for (int i = 0; i < count; i++) place(new Order("order-" + (1001 + i), ITEMS.get(i % ITEMS.size()), 1 + i % 3));
        if (bugs.has(Bug.POISON_MESSAGE)) place(new Order("order-" + (1001 + count), null, 1));
    }

    private void place(Order order) {
        jms.convertAndSend("orders", order, order::correlate);
        log.info("Placed {}", order.id());
    }
}
