package orders;

import jakarta.jms.JMSException;
import jakarta.jms.Message;

public record Order(String id, String item, int quantity) {
    /** Every message about an order carries the order's id as its correlation id. */
    Message correlate(Message message) throws JMSException {
        message.setJMSCorrelationID(id);
        return message;
    }
}
