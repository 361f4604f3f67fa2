package kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ProcessTest {
  @Test
  @Timeout(150)
  void jvmsShareACacheThatAKilledOneLeftUnfinished(@TempDir Path folder) throws Exception {
    Path cache = folder.resolve("a cache");
    Process killed = Processes.startJvm(cache);
    while (killed.isAlive() && !isUnpacking(cache)) Thread.sleep(2);
    killed.destroyForcibly().waitFor();

    List<Process> jvms = List.of(Processes.startJvm(cache), Processes.startJvm(cache));
    try {
      List<String> urls = List.of(jvms.get(0).inputReader().readLine(), jvms.get(1).inputReader().readLine());
      assertThat(urls).doesNotHaveDuplicates().allMatch(url -> url.startsWith("tcp://"));

      // The broker dies with its JVM. A dead process that nobody has reaped counts as alive, but has no command.
      ProcessHandle broker = jvms.get(0).children().findFirst().orElseThrow();
      assertThat(broker.info().command().orElseThrow()).startsWith(cache.toRealPath().toString());
      jvms.get(0).toHandle().destroyForcibly();
      while (broker.info().command().isPresent()) Thread.sleep(10);
    } finally {
      for (Process jvm : jvms) jvm.getOutputStream().close();
      for (Process jvm : jvms) jvm.waitFor();
    }
  }

  private static boolean isUnpacking(Path cache) throws IOException {
    if (!Files.exists(cache)) return false;
    try (var folders = Files.list(cache)) {
      return folders.anyMatch(folder -> Files.exists(folder.resolve("unpacking.lock")));
    }
  }
}
