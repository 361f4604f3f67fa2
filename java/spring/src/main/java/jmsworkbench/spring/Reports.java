package jmsworkbench.spring;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.jms.listener.adapter.ListenerExecutionFailedException;

/** The JSON that the broker reads in src/debugger/listeners/reports.ts. */
final class Reports {
  /** OpenWire cannot write a string of 32,767 bytes in every encoding, and a failed write would break the connection. */
  static final int LONGEST = 32_000;
  private static final int LONGEST_TEXT = 1000;
  private static final int MOST_CAUSES = 8;
  private static final int MOST_FRAMES = 60;
  private static final Pattern PLUMBING = Pattern.compile("(java\\.lang|jdk\\.internal)\\.reflect\\.|org\\.springframework\\.|.*\\$\\$SpringCGLIB");

  private Reports() {}

  static String application(String name) {
    return write(JsonObject.builder().value("type", "application").value("name", cut(name)).done());
  }

  static String listener(JsonObject described) {
    described.put("type", "listener");
    return write(described);
  }

  static String redelivered(String listenerId, String messageId) {
    return write(about("redelivered", listenerId, messageId));
  }

  static String threw(String listenerId, String messageId, boolean isLost, Throwable thrown) {
    // Spring's wrapper says only which listener failed.
    Throwable own = thrown instanceof ListenerExecutionFailedException && thrown.getCause() != null ? thrown.getCause() : thrown;
    List<Throwable> chain = new ArrayList<>();
    for (Throwable each = own; each != null && chain.size() < 100 && !chain.contains(each); each = each.getCause()) chain.add(each);
    // The innermost cause matters most, so a long chain loses its middle.
    while (chain.size() > MOST_CAUSES) chain.remove(MOST_CAUSES / 2);

    JsonObject report = about("threw", listenerId, messageId);
    report.put("lost", isLost);
    for (int frames = MOST_FRAMES, length = LONGEST_TEXT; ; frames /= 2, length /= 2) {
      List<JsonObject> described = new ArrayList<>();
      for (Throwable each : chain) described.add(describe(each, frames, length));
      report.put("exception", described);
      String text = write(report);
      if (text.length() <= LONGEST || frames == 0) return text;
    }
  }

  private static JsonObject about(String type, String listenerId, String messageId) {
    return JsonObject.builder().value("type", type).value("listenerId", listenerId).value("messageId", cut(messageId)).done();
  }

  private static JsonObject describe(Throwable thrown, int mostFrames, int longestMessage) {
    StackTraceElement[] stack = thrown.getStackTrace();
    // The frames that only lead from the container to the listener are the same for every message.
    int end = 0;
    while (end < stack.length && !stack[end].getClassName().equals(Interception.class.getName())) end++;
    int own = end;
    while (own > 0 && PLUMBING.matcher(stack[own - 1].getClassName()).lookingAt()) own--;
    // An exception of Spring's own, as from a conversion, has no other frames.
    List<JsonObject> frames = Arrays.stream(stack, 0, own > 0 ? own : end).limit(mostFrames).map(Reports::describe).toList();
    return JsonObject.builder()
        .value("className", cut(thrown.getClass().getName()))
        .value("message", cut(thrown.getMessage(), longestMessage))
        .array("frames", frames)
        .value("omitted", stack.length - frames.size())
        .done();
  }

  private static JsonObject describe(StackTraceElement frame) {
    return JsonObject.builder()
        .value("className", cut(frame.getClassName()))
        .value("method", cut(frame.getMethodName()))
        .value("file", cut(frame.getFileName()))
        .value("line", frame.getLineNumber())
        .done();
  }

  static String cut(String text) {
    return cut(text, LONGEST_TEXT);
  }

  private static String cut(String text, int longest) {
    return text == null || text.length() <= longest ? text : text.substring(0, longest) + "…";
  }

  /** In ASCII, so that its length is its size in bytes. */
  private static String write(JsonObject report) {
    StringBuilder ascii = new StringBuilder();
    for (char each : JsonWriter.string(report).toCharArray()) {
      if (each < 127) ascii.append(each);
      else ascii.append(String.format("\\u%04x", (int) each));
    }
    return ascii.toString();
  }
}
