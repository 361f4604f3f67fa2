package jmsworkbench.junit;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A message to fill in and {@link #send}. Properties and map entries keep their Java types. */
public final class OutgoingMessage {
  private final BrokerProcess broker;
  private final Map<String, Object> input = new HashMap<>();
  private final Map<String, Object> properties = new LinkedHashMap<>();

  OutgoingMessage(BrokerProcess broker, String destination) {
    this.broker = broker;
    input.put("destination", destination);
  }

  public OutgoingMessage text(String text) {
    return body("text", text);
  }

  public OutgoingMessage bytes(byte[] bytes) {
    return body("bytes", TypedValues.toJson(bytes));
  }

  public OutgoingMessage map(Map<String, ?> entries) {
    return body("map", jsonOf(entries)).with("bodyTypes", TypedValues.mapValues(entries, TypedValues::typeOf));
  }

  public OutgoingMessage property(String name, Object value) {
    properties.put(name, value);
    return this;
  }

  public OutgoingMessage correlationId(String correlationId) {
    return with("correlationId", correlationId);
  }

  public OutgoingMessage replyTo(String destination) {
    return with("replyTo", destination);
  }

  public OutgoingMessage type(String type) {
    return with("type", type);
  }

  public OutgoingMessage groupId(String groupId) {
    return with("groupId", groupId);
  }

  public OutgoingMessage priority(int priority) {
    return with("priority", priority);
  }

  public OutgoingMessage persistent(boolean persistent) {
    return with("persistent", persistent);
  }

  public OutgoingMessage timeToLive(Duration timeToLive) {
    return with("timeToLive", timeToLive.toMillis());
  }

  /** Schedules the message, with ActiveMQ's property AMQ_SCHEDULED_DELAY. */
  public OutgoingMessage delay(Duration delay) {
    return property("AMQ_SCHEDULED_DELAY", delay.toMillis());
  }

  /** Returns the JMSMessageID once the broker has the message. */
  public String send() {
    with("properties", jsonOf(properties)).with("propertyTypes", TypedValues.mapValues(properties, TypedValues::typeOf));
    return broker.call("send", input).getString("id");
  }

  private static Map<String, Object> jsonOf(Map<String, ?> values) {
    return TypedValues.mapValues(values, (name, value) -> TypedValues.toJson(value));
  }

  private OutgoingMessage body(String type, Object body) {
    input.remove("bodyTypes");
    return with("bodyType", type).with("body", body);
  }

  private OutgoingMessage with(String name, Object value) {
    input.put(name, value);
    return this;
  }
}
