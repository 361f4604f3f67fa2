package kit;

import java.util.Arrays;
import java.util.Map;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

final class Launches {
  static TestExecutionSummary run(Map<String, String> configuration, Class<?>... classes) {
    var selectors = Arrays.stream(classes).map(DiscoverySelectors::selectClass).toList();
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectors).configurationParameters(configuration).build();
    var results = new SummaryGeneratingListener();
    LauncherFactory.create().execute(request, results);
    return results.getSummary();
  }
}
