package jmsworkbench.junit;

import com.grack.nanojson.JsonObject;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The broker of a {@link JmsWorkbenchTest}. A destination is a queue's name, or is written {@code topic://prices}. A wait
 * that times out throws an AssertionError with the broker's report.
 */
public final class TestBroker {
  final RunningBroker broker;
  /** Null for the test class's time-out. */
  private final Duration timeout;

  TestBroker(RunningBroker broker) {
    this(broker, null);
  }

  private TestBroker(RunningBroker broker, Duration timeout) {
    this.broker = broker;
    this.timeout = timeout;
  }

  /** For an ActiveMQConnectionFactory. */
  public String url() {
    return broker.process.ready().getString("url");
  }

  public String stompUrl() {
    return broker.process.ready().getString("stompUrl");
  }

  /** The properties that point Spring Boot or Quarkus at this broker. A Spring test has them already. */
  public Map<String, String> properties() {
    return broker.process.ready().getObject("properties").entrySet().stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> (String) entry.getValue()));
  }

  /** Sends a TextMessage and returns its JMSMessageID. */
  public String send(String destination, String text) {
    return message(destination).text(text).send();
  }

  /** Starts a message with properties, headers or another kind of body. */
  public OutgoingMessage message(String destination) {
    return new OutgoingMessage(broker.process, destination);
  }

  /** Consumes the next message. */
  public TestMessage receive(String destination) {
    List<TestMessage> messages = messagesOf(run("receive", "destination", destination, "timeout", timeout().toMillis()));
    if (messages.isEmpty()) throw broker.timedOut("No message could be received from " + destination + ".");
    return messages.get(0);
  }

  /** Deletes a queue's messages and returns how many there were. */
  public int purge(String queue) {
    return run("purge", "destination", queue).getInt("removed");
  }

  /** Every message that has arrived during this test, oldest first, also if it has been consumed. */
  public List<TestMessage> sentTo(String destination) {
    return sentTo(destination, null);
  }

  public List<TestMessage> sentTo(String destination, String selector) {
    return messagesOf(run("sent-to", "destination", destination, "selector", selector));
  }

  /** The same broker with another time-out, as in {@code broker.within(ofSeconds(30)).awaitIdle()}. */
  public TestBroker within(Duration timeout) {
    if (timeout.toMillis() < 1) throw new JmsWorkbenchException("The timeout must be 1 ms or more, but is " + timeout + ".");
    return new TestBroker(broker, timeout);
  }

  /** Waits until nothing deliverable waits or is in flight, no transaction is open, and no listener is at work. */
  public void awaitIdle() {
    broker.awaitIdle(timeout());
  }

  public void awaitConsumer(String destination) {
    awaitConsumers(destination, 1);
  }

  /** Waits for at least this many consumers or, if the count is 0, for none. */
  public void awaitConsumers(String destination, int count) {
    run("wait", "destination", destination, "consumers", count, "timeoutMs", timeout().toMillis());
  }

  /** Waits until exactly this many messages wait or are in flight. */
  public void awaitPending(String queue, int count) {
    run("wait", "destination", queue, "pending", count, "timeoutMs", timeout().toMillis());
  }

  /** Waits for the first message of this test, which may have been consumed already. It consumes nothing. */
  public TestMessage awaitMessage(String destination) {
    return awaitMessage(destination, null);
  }

  public TestMessage awaitMessage(String destination, String selector) {
    return awaitMessages(destination, selector, 1).get(0);
  }

  public List<TestMessage> awaitMessages(String destination, int count) {
    return awaitMessages(destination, null, count);
  }

  public List<TestMessage> awaitMessages(String destination, String selector, int count) {
    long timeoutMs = timeout().toMillis();
    return messagesOf(run("await-message", "destination", destination, "selector", selector, "count", count, "timeoutMs", timeoutMs));
  }

  /** Starts a stub that answers the requests on this destination until the test ends. */
  public Stub stub(String destination) {
    return new Stub(broker.process, destination);
  }

  public void failNextSend(String destination) {
    onSend(destination).fail();
  }

  public void failNextCommit(String destination) {
    onCommit(destination).fail();
  }

  public void duplicateNextDelivery(String destination) {
    onDelivery(destination).duplicate();
  }

  /** Starts a fault at an application's next send to this destination. */
  public Fault onSend(String destination) {
    return new Fault(broker.process, "send", destination);
  }

  /** Starts a fault at the next commit that sends to this destination or acknowledges from it. */
  public Fault onCommit(String destination) {
    return new Fault(broker.process, "commit", destination);
  }

  /** Starts a fault at the next delivery from this destination. */
  public Fault onDelivery(String destination) {
    return new Fault(broker.process, "delivery", destination);
  }

  /** Cuts every application's connection now. */
  public void cutConnections() {
    run("cut");
  }

  /** Crashes the broker now. It comes back at the same address, with what it had stored. */
  public void crash() {
    run("crash");
  }

  /** Makes the messages in the broker older, so that scheduled and expiring ones fall due. No clock moves. */
  public void advanceTime(Duration time) {
    run("advance-time", "ms", time.toMillis());
  }

  /** Does now what happens before each test. */
  public void reset() {
    broker.reset(timeout());
  }

  /** What still waits and why, the findings, and the flows. */
  public String report() {
    return broker.report();
  }

  /** Runs any other operation, such as {@code retry} or {@code pause}. Input and result are JSON as maps and lists. */
  public Map<String, Object> call(String operation, Map<String, ?> input) {
    return broker.process.call(operation, input);
  }

  private Duration timeout() {
    return timeout == null ? broker.timeout : timeout;
  }

  /** The input is given as names and values in turn. A null value is left out. */
  private JsonObject run(String operation, Object... namesAndValues) {
    Map<String, Object> input = new HashMap<>();
    for (int at = 0; at < namesAndValues.length; at += 2) {
      if (namesAndValues[at + 1] != null) input.put((String) namesAndValues[at], namesAndValues[at + 1]);
    }
    return broker.process.call(operation, input);
  }

  private static List<TestMessage> messagesOf(JsonObject result) {
    return result.getArray("messages").stream().map(json -> new TestMessage((JsonObject) json)).toList();
  }
}
