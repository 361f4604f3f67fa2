package jmsworkbench.junit;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A message as the broker saw it. Destinations read as {@code queue://orders}, and a header that is not set is null. */
public final class TestMessage {
  private final JsonObject json;

  TestMessage(JsonObject json) {
    this.json = json;
  }

  public String id() {
    return json.getString("id");
  }

  public String destination() {
    return json.getString("destination");
  }

  /** Where a dead letter, or a virtual destination's copy, was first sent. */
  public String originalDestination() {
    return json.getString("originalDestination");
  }

  public String correlationId() {
    return json.getString("correlationId");
  }

  public String replyTo() {
    return json.getString("replyTo");
  }

  public String type() {
    return json.getString("type");
  }

  public String groupId() {
    return json.getString("groupId");
  }

  public int priority() {
    return json.getInt("priority");
  }

  public boolean persistent() {
    return json.getBoolean("persistent");
  }

  public long timestamp() {
    return json.getLong("timestamp");
  }

  public long expiration() {
    return Long.parseLong(json.get("expiration").toString());
  }

  /** The properties, with their Java types. */
  public Map<String, Object> properties() {
    return typed(content("properties"), "propertyTypes");
  }

  public Object property(String name) {
    return properties().get(name);
  }

  /** One of none, text, bytes, map, stream, object and blob. */
  public String bodyType() {
    return json.getString("bodyType");
  }

  public String text() {
    return (String) body("text");
  }

  /** The body of a BytesMessage, or the serialized form of an ObjectMessage's. */
  public byte[] bytes() {
    String base64 = (String) body(bodyType().equals("object") ? "object" : "bytes");
    return base64 == null ? new byte[0] : Base64.getDecoder().decode(base64);
  }

  public Map<String, Object> map() {
    return typed(body("map"), "bodyTypes");
  }

  public List<Object> stream() {
    JsonArray values = (JsonArray) body("stream");
    JsonArray types = json.getArray("bodyTypes");
    return IntStream.range(0, values.size()).mapToObj(at -> TypedValues.fromJson(values.get(at), types.get(at))).toList();
  }

  private Map<String, Object> typed(Object values, String typesField) {
    JsonObject types = json.getObject(typesField);
    return TypedValues.mapValues((JsonObject) values, (name, value) -> TypedValues.fromJson(value, types.get(name)));
  }

  private Object body(String type) {
    if (!bodyType().equals(type)) throw new JmsWorkbenchException("The body type of " + id() + " is " + bodyType() + ", not " + type + ".");
    return content("body");
  }

  private Object content(String field) {
    if (json.has("error")) throw new JmsWorkbenchException("Cannot read " + id() + ": " + json.getString("error"));
    return json.get(field);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TestMessage that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return id() + " to " + destination() + " " + json.get("properties") + " " + json.get("body");
  }
}
