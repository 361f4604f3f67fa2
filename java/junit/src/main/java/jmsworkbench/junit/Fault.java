package jmsworkbench.junit;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A fault at a send, a commit or a delivery. It is set by its last call, which says what goes wrong. */
public final class Fault {
  private final BrokerProcess broker;
  private final Map<String, Object> input = new HashMap<>();

  Fault(BrokerProcess broker, String moment, String destination) {
    this.broker = broker;
    input.put("on", moment);
    input.put("destination", destination);
  }

  /** Strikes only the connection with this JMS client id. */
  public Fault ofClient(String clientId) {
    input.put("clientId", clientId);
    return this;
  }

  /** Strikes every time until the test ends, instead of once. */
  public Fault always() {
    input.put("once", false);
    return this;
  }

  /** The send or commit throws, and nothing is stored. */
  public void fail() {
    add("fail");
  }

  /** The send or commit is stored, but the client never hears so. */
  public void loseReply() {
    add("lose-reply");
  }

  /** The message is delivered twice. */
  public void duplicate() {
    add("duplicate");
  }

  /** The delivery, or the reply to the send or commit, comes late. */
  public void delay(Duration delay) {
    input.put("delayMs", delay.toMillis());
    add("delay");
  }

  /** The connection is cut before the send or commit is stored, or after the delivery. */
  public void cutConnection() {
    add("cut");
  }

  /** The broker crashes before the send or commit is stored, or after the delivery, and comes back. */
  public void crash() {
    add("crash");
  }

  private void add(String kind) {
    input.put("kind", kind);
    broker.call("fault-add", input);
  }
}
