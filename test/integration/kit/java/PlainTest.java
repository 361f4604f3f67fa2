package kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.util.Map;
import jmsworkbench.junit.JmsWorkbenchException;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import jmsworkbench.junit.TestMessage;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Without Spring. */
@JmsWorkbenchTest(timeoutSeconds = 60)
class PlainTest {
  private final TestBroker broker;
  private Connection connection;
  private Session session;

  PlainTest(TestBroker broker) {
    this.broker = broker;
  }

  @BeforeEach
  void connect() throws JMSException {
    connection = new ActiveMQConnectionFactory(broker.url()).createConnection();
    connection.start();
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  @AfterEach
  void disconnect() throws JMSException {
    connection.close();
  }

  private void send(String queue, Message message) throws JMSException {
    session.createProducer(session.createQueue(queue)).send(message);
  }

  private Message receive(String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue)).receive(60_000);
  }

  @Test
  void valuesKeepTheirJavaTypes() throws JMSException {
    Map<String, Object> values = Map.of("text", "007", "yes", true, "b", (byte) 1, "s", (short) 2, "i", 3, "small", 4L,
        "large", Long.MAX_VALUE, "f", 0.1f, "whole", 5.0, "tiny", 1e-20);
    var outgoing = broker.message("typed").map(values).correlationId("c").replyTo("topic://r").type("t").priority(7);
    values.forEach(outgoing::property);
    String id = outgoing.send();

    MapMessage received = (MapMessage) receive("typed");
    for (String name : values.keySet()) {
      assertThat(received.getObject(name)).isEqualTo(values.get(name));
      assertThat(received.getObjectProperty(name)).isEqualTo(values.get(name));
    }
    TestMessage seen = broker.awaitMessage("typed", "i = 3");
    assertThat(seen.id()).isEqualTo(id).isEqualTo(received.getJMSMessageID());
    assertThat(seen.map()).isEqualTo(values);
    assertThat(seen.properties()).isEqualTo(values);
    assertThat(seen).extracting(TestMessage::correlationId, TestMessage::replyTo, TestMessage::type, TestMessage::priority)
        .containsExactly("c", "topic://r", "t", 7);
  }

  @Test
  void bodiesArriveWholeAndUnchanged() throws JMSException {
    String text = "${uuid} \"\\ \n\r\t\u0000 é \u2028 \uD83D\uDE00 ".repeat(20_000);
    broker.send("bodies", text);
    broker.message("bodies").bytes(new byte[] {0, -1}).send();
    assertThat(broker.sentTo("bodies").get(0).text()).isEqualTo(text);
    assertThat(broker.receive("bodies").text()).isEqualTo(text);
    assertThat(broker.receive("bodies").bytes()).containsExactly(0, -1);

    var stream = session.createStreamMessage();
    stream.writeChar('x');
    stream.writeLong(1);
    send("bodies", stream);
    assertThat(broker.awaitMessages("bodies", 3).get(2).stream()).containsExactly('x', 1L);
    assertThat(broker.purge("bodies")).isEqualTo(1);
  }

  @Test
  void stubsAnswerBySelector() throws JMSException {
    broker.stub("requests").neverReply();
    broker.stub("requests").when("region = 'EU'").replyTo("replies").after(Duration.ofMillis(50))
        .property("code", 7).replyWith("Hello, ${property region}");
    broker.message("requests").property("region", "US").send();
    broker.message("requests").property("region", "EU").send();
    TextMessage reply = (TextMessage) receive("replies");
    assertThat(reply.getText()).isEqualTo("Hello, EU");
    assertThat(reply.getIntProperty("code")).isEqualTo(7);
    broker.awaitIdle();
    assertThat(broker.sentTo("replies")).hasSize(1);
  }

  @Test
  void faultsStrike() throws JMSException {
    broker.failNextSend("faulty");
    assertThatThrownBy(() -> send("faulty", session.createMessage())).isInstanceOf(JMSException.class);
    broker.onSend("faulty").delay(Duration.ofMillis(10));
    send("faulty", session.createMessage());
    assertThat(broker.sentTo("faulty")).hasSize(1);
  }

  @Test
  void messagesExpireWhenTimeAdvances() {
    broker.message("perishable").text("milk").timeToLive(Duration.ofHours(1)).send();
    broker.advanceTime(Duration.ofHours(2));
    assertThat(broker.awaitMessage("ActiveMQ.DLQ").originalDestination()).isEqualTo("queue://perishable");
  }

  @Test
  void badInputNamesTheArgument() {
    assertThatThrownBy(() -> broker.sentTo("orders", "a = = 1")).isInstanceOf(JmsWorkbenchException.class).hasMessageContaining("selector");
    assertThatThrownBy(() -> broker.send(null, "text")).hasMessageContaining("destination");
    assertThatThrownBy(() -> broker.message("orders").priority(10).send()).hasMessageContaining("priority");
    assertThatThrownBy(() -> broker.message("orders").property("when", Duration.ZERO).send()).hasMessageContaining("when");
    assertThat(broker.sentTo("orders")).isEmpty();
  }

  @Test
  void aTimeOutHoldsTheReport() {
    broker.send("misspelled", "lost");
    TestBroker impatient = broker.within(Duration.ofMillis(50));
    assertThatThrownBy(() -> impatient.awaitMessage("orders")).isInstanceOf(AssertionError.class).hasMessageContaining("misspelled");
    assertThatThrownBy(() -> impatient.receive("orders")).isInstanceOf(AssertionError.class).hasMessageContaining("misspelled");
  }

  @Nested
  class Inside {
    @Test
    void sharesTheBroker(TestBroker inner) {
      assertThat(inner.url()).isEqualTo(broker.url());
    }
  }

  @Nested
  @JmsWorkbenchTest(config = "src/test/java/kit/activemq.xml", define = "copy=audit")
  class WithItsOwnConfiguration {
    @Test
    void hasItsOwnBroker(TestBroker configured) {
      configured.send("orders", "copied");
      assertThat(configured.sentTo("audit")).hasSize(1);
      assertThat(configured.url()).isNotEqualTo(broker.url());
    }
  }
}
