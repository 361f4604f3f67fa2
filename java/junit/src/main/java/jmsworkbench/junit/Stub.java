package jmsworkbench.junit;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Stands in for a service. It takes effect with {@link #replyWith} or {@link #neverReply}; the newest that matches answers. */
public final class Stub {
  private final BrokerProcess broker;
  private final Map<String, Object> input = new HashMap<>();
  private final Map<String, Object> properties = new LinkedHashMap<>();

  Stub(BrokerProcess broker, String destination) {
    this.broker = broker;
    input.put("destination", destination);
  }

  /** Takes only the requests that match a JMS selector. */
  public Stub when(String selector) {
    return with("selector", selector);
  }

  /** Replies late. */
  public Stub after(Duration delay) {
    return with("delayMs", delay.toMillis());
  }

  /** Where to reply to a request that has no JMSReplyTo. */
  public Stub replyTo(String destination) {
    return with("replyTo", destination);
  }

  /** The reply's JMSType. */
  public Stub type(String type) {
    return with("type", type);
  }

  /** A property of the reply: a number, a boolean, or a template. */
  public Stub property(String name, Object value) {
    properties.put(name, value);
    return with("properties", properties);
  }

  /** Replies with text, in which {@code ${body order.id}}, {@code ${property region}} and the like are filled in. */
  public void replyWith(String template) {
    broker.call("stub-add", with("body", template).input);
  }

  /** Consumes the requests and leaves them unanswered. */
  public void neverReply() {
    broker.call("stub-add", with("never", true).input);
  }

  private Stub with(String name, Object value) {
    input.put(name, value);
    return this;
  }
}
