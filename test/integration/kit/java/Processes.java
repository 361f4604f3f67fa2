package kit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import jmsworkbench.junit.JmsWorkbenchTest;
import jmsworkbench.junit.TestBroker;
import org.junit.jupiter.api.Test;

/** Test runs in JVMs of their own. */
final class Processes {
  /** Prints the broker's URL, and ends when its standard input closes. */
  @JmsWorkbenchTest
  static class Lingering {
    @Test
    void lingers(TestBroker broker) throws IOException {
      System.out.println(broker.url());
      System.in.read();
    }
  }

  public static void main(String[] args) {
    Launches.run(Map.of(), Lingering.class).getFailures().forEach(failure -> System.out.println(failure.getException()));
  }

  static Process startJvm(Path cache) throws IOException {
    String java = ProcessHandle.current().info().command().orElseThrow();
    var builder = new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-Djms.workbench.cache=" + cache, Processes.class.getName());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("NODE_OPTIONS", "--require=a-module-that-is-missing");
    return builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
  }
}
