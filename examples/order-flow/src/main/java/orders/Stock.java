package orders;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
class Stock {
    /** What a listener returns goes to the request's JMSReplyTo. */
    @JmsListener(destination = "stock")
    String check(String item) throws InterruptedException {
        // Saffron is not kept here, and its supplier is slow to answer.
        if (item.equals("saffron")) Thread.sleep(2_000);
        return item + " is in stock";
    }
}
