package shop;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Turns HTTP requests into messages. */
@RestController
@RequestMapping(produces = "text/plain")
class Counter {
    private final JmsTemplate jms;

    Counter(JmsTemplate jms) {
        this.jms = jms;
    }

    @PostMapping("/orders/{item}")
    String order(@PathVariable String item) {
        jms.convertAndSend("shop.orders", item);
        return "Ordered " + item;
    }

    @GetMapping("/invoices/next")
    ResponseEntity<String> nextInvoice() {
        String invoice = (String) jms.receiveAndConvert("shop.invoices");
        return invoice == null ? ResponseEntity.noContent().build() : ResponseEntity.ok(invoice);
    }

    @GetMapping("/prices/{item}")
    ResponseEntity<String> price(@PathVariable String item) throws JMSException {
        Message reply = jms.sendAndReceive("shop.prices", session -> session.createTextMessage(item));
        if (reply == null) return ResponseEntity.status(HttpStatus.GATEWAY_TIMEOUT).build();
        return ResponseEntity.ok(reply.getBody(String.class));
    }
}
