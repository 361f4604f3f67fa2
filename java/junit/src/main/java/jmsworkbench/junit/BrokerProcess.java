package jmsworkbench.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A running {@code jms-workbench test-kit}, which answers lines of JSON. It ends when its standard input closes, and so
 * with this JVM, however that ends.
 */
final class BrokerProcess implements AutoCloseable {
  /** How long the process may take to start, to stop, or to answer beyond a wait's own time-out. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int ERROR_OUTPUT_KEPT = 4000;
  /** The first line answers no request and has no id, which reads as 0. */
  private static final int FIRST_LINE = 0;

  private final Process process;
  private final Writer requests;
  private final AtomicInteger lastId = new AtomicInteger(FIRST_LINE);
  private final Map<Integer, CompletableFuture<JsonObject>> unanswered = new ConcurrentHashMap<>();
  private final StringBuffer errorOutput = new StringBuffer();
  private final JsonObject ready;
  /** Set once the process takes no more requests: the reason. */
  private volatile String ended;

  BrokerProcess(List<String> options) {
    process = launch(options);
    requests = process.outputWriter(UTF_8);
    CompletableFuture<JsonObject> firstLine = expect(FIRST_LINE);
    Thread errorReader = startThread("errors", this::readErrorOutput);
    startThread("answers", () -> readAnswers(errorReader));
    try {
      ready = await(firstLine, Duration.ZERO).getObject("ready");
    } catch (JmsWorkbenchException failure) {
      close();
      throw new JmsWorkbenchException("The broker did not start. " + failure.getMessage());
    }
  }

  private static Process launch(List<String> options) {
    Installation installation = Installation.unpack();
    try {
      List<String> command = new ArrayList<>(List.of(installation.node().toString()));
      String flags = Files.readString(installation.commandLine().resolve("cli/broker-flags.json"));
      JsonParser.array().from(flags).forEach(flag -> command.add((String) flag));
      command.addAll(List.of(installation.commandLine().resolve("cli.js").toString(), "test-kit"));
      command.addAll(options);
      ProcessBuilder builder = new ProcessBuilder(command);
      // These are meant for the user's own Node.js and for their real broker.
      builder.environment().keySet().removeAll(List.of("NODE_OPTIONS", "JMS_USER", "JMS_PASSWORD"));
      return builder.start();
    } catch (IOException | JsonParserException cause) {
      throw new JmsWorkbenchException("Cannot run " + installation.node() + ": " + cause.getMessage()
          + ". On Linux it needs glibc, which Alpine lacks, and a cache folder from which programs may run.", cause);
    }
  }

  /** What the broker said when it was ready: its addresses, and the properties that point at them. */
  JsonObject ready() {
    return ready;
  }

  /** Runs an operation of the catalogue and returns its result. Any number of threads may call at once. */
  JsonObject call(String operation, Map<String, ?> input) {
    int id = lastId.incrementAndGet();
    String line = JsonWriter.string(Map.of("id", id, "operation", operation, "input", input));
    CompletableFuture<JsonObject> answer = expect(id);
    try {
      if (ended != null) throw new JmsWorkbenchException(ended);
      write(line);
      Object timeout = input.containsKey("timeoutMs") ? input.get("timeoutMs") : input.get("timeout");
      long waitMs = timeout instanceof Number number ? number.longValue() : 0;
      return await(answer, Duration.ofMillis(Math.max(0, waitMs))).getObject("result");
    } finally {
      unanswered.remove(id);
    }
  }

  private void write(String line) {
    try {
      synchronized (requests) {
        requests.write(line + "\n");
        requests.flush();
      }
    } catch (IOException brokenPipe) {
      // The process has ended, and readAnswers fails the request with the reason.
    }
  }

  private CompletableFuture<JsonObject> expect(int id) {
    return unanswered.computeIfAbsent(id, key -> new CompletableFuture<>());
  }

  private JsonObject await(CompletableFuture<JsonObject> answer, Duration wait) {
    JsonObject line;
    try {
      line = answer.get(wait.plus(PATIENCE).toMillis(), MILLISECONDS);
    } catch (ExecutionException failure) {
      throw new JmsWorkbenchException(ended);
    } catch (TimeoutException failure) {
      throw new JmsWorkbenchException("The broker gave no answer within " + wait.plus(PATIENCE).toSeconds() + " s.");
    } catch (InterruptedException cause) {
      Thread.currentThread().interrupt();
      throw new JmsWorkbenchException("Interrupted while waiting for the broker.", cause);
    }
    JsonObject error = line.getObject("error");
    if (error == null) return line;
    if ("WaitTimeoutError".equals(error.getString("name"))) throw new WaitTimeoutError(error.getString("message"));
    throw new JmsWorkbenchException(error.getString("message"));
  }

  private void readAnswers(Thread errorReader) {
    String reason;
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        JsonObject answer = JsonParser.object().from(line);
        CompletableFuture<JsonObject> waiting = unanswered.remove(answer.getInt("id"));
        if (waiting != null) waiting.complete(answer);
      }
      errorReader.join();
      reason = ("The broker's process ended with code " + process.waitFor() + ".\n" + errorOutput).strip();
    } catch (IOException | JsonParserException | InterruptedException cause) {
      reason = "Cannot read the broker's answers: " + cause;
    }
    if (ended == null) ended = reason;
    unanswered.values().forEach(waiting -> waiting.completeExceptionally(new IOException(ended)));
  }

  private void readErrorOutput() {
    try (BufferedReader lines = process.errorReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        System.err.println("[jms-workbench] " + line);
        errorOutput.append(line).append('\n');
        errorOutput.delete(0, Math.max(0, errorOutput.length() - ERROR_OUTPUT_KEPT));
      }
    } catch (IOException closed) {
      // The process was destroyed, so there is no more to read.
    }
  }

  private Thread startThread(String purpose, Runnable work) {
    Thread thread = new Thread(work, "jms-workbench-" + process.pid() + "-" + purpose);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Returns once the process has removed its folder and ended. */
  @Override
  public void close() {
    if (ended == null) ended = "This broker was stopped when its test class ended or its Spring context was closed.";
    try {
      requests.close();
      if (!process.waitFor(PATIENCE.toMillis(), MILLISECONDS)) process.destroyForcibly();
    } catch (IOException brokenPipe) {
      // The process has already ended.
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
