package jmsworkbench.junit;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** JSON has fewer types than JMS, so a value of a property or body travels with the name of its Java type. */
final class TypedValues {
  private static final Map<Class<?>, String> NAMES = Map.of(
      String.class, "string", Boolean.class, "boolean", Byte.class, "byte", Short.class, "short", Integer.class, "int",
      Long.class, "long", Float.class, "float", Double.class, "double", Character.class, "char", byte[].class, "bytes");

  private TypedValues() {}

  static String typeOf(String name, Object value) {
    String type = value == null ? "string" : NAMES.get(value.getClass());
    if (type == null) throw new JmsWorkbenchException("The value of " + name + " is a " + value.getClass().getName() + ", which JMS cannot carry.");
    return type;
  }

  /** Numbers go as text, since JSON would round a large long and has no NaN. */
  static String toJson(Object value) {
    return value == null ? null : value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString();
  }

  static Object fromJson(Object value, Object type) {
    if (value == null) return null;
    String text = value.toString();
    return switch (String.valueOf(type)) {
      case "byte" -> Byte.valueOf(text);
      case "short" -> Short.valueOf(text);
      case "int" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "char" -> text.charAt(0);
      case "bytes" -> Base64.getDecoder().decode(text);
      default -> value;
    };
  }

  /** Unlike a stream's collector, this keeps the order and null values. */
  static Map<String, Object> mapValues(Map<String, ?> values, BiFunction<String, Object, Object> convert) {
    Map<String, Object> converted = new LinkedHashMap<>();
    values.forEach((name, value) -> converted.put(name, convert.apply(name, value)));
    return converted;
  }
}
