package shop;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;

@Component
class Warehouse {
    private final JmsTemplate jms;

    Warehouse(JmsTemplate jms) {
        this.jms = jms;
    }

    /** The template joins the listener's transaction, so an order that fails leaves no invoice behind. */
    @JmsListener(destination = "shop.orders", concurrency = "3-5")
    void fulfil(String item) {
        jms.convertAndSend("shop.invoices", "Invoice for " + item);
        if (item.equals("moonstone")) throw new IllegalStateException("Out of stock: " + item);
    }

    /** What a listener returns goes to the request's JMSReplyTo. */
    @JmsListener(destination = "shop.prices")
    String quote(String item) {
        return item + " costs " + item.length() + ".00";
    }
}
