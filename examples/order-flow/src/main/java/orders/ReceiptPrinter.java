package orders;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

/** Shares the receipts with the archive. Its consumer is always open, so it prefetches nearly all of them. */
@Component
@Conditional(ReceiptPrinter.SwitchedOn.class)
class ReceiptPrinter {
    private static final Logger log = LoggerFactory.getLogger(ReceiptPrinter.class);

    @JmsListener(destination = "receipts")
    void print(Order order) throws InterruptedException {
        Thread.sleep(25_000);
        log.info("Printed {}", order.id());
    }

    static class SwitchedOn implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return new Bugs(context.getEnvironment()).has(Bug.STARVED_POLLER);
        }
    }
}
