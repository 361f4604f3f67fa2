package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest @JmsWorkbenchTest
class OrderTest {
  @Test void ships(TestBroker broker) {
    broker.stub("stock.check").replyWith("{\"ok\": true}");
    broker.failNextCommit("payments");
    broker.send("orders", "{\"id\": \"A-1\"}");
    broker.awaitIdle();
    assertThat(broker.sentTo("shipping")).hasSize(1);
  }

  @Test void backordersWhatIsOutOfStock(TestBroker broker) {
    broker.stub("stock.check").replyWith("{\"id\": \"${body id}\", \"ok\": false}");
    broker.send("orders", "{\"id\": \"A-2\"}");
    assertThat(broker.awaitMessage("backorders").text()).contains("A-2");
    broker.awaitIdle();
    assertThat(broker.sentTo("payments")).isEmpty();
  }

  @Test void deadLettersAnOrderWithoutAnId(TestBroker broker) {
    broker.send("orders", "{}");
    broker.awaitIdle();
    assertThat(broker.sentTo("ActiveMQ.DLQ")).singleElement().satisfies(dead -> assertThat(dead.text()).isEqualTo("{}"));
  }

  @Test void shipsAScheduledOrderWhenItIsDue(TestBroker broker) {
    broker.stub("stock.check").replyWith("{\"ok\": true}");
    broker.message("orders").text("{\"id\": \"A-3\"}").delay(Duration.ofDays(1)).send();
    broker.awaitIdle();
    assertThat(broker.sentTo("shipping")).isEmpty();

    broker.advanceTime(Duration.ofDays(1));
    broker.awaitIdle();
    assertThat(broker.sentTo("shipping")).hasSize(1);
  }
}
