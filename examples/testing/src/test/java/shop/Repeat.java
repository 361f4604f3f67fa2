package shop;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs OrderTest again and again in one JVM: {@code mvn test -Dtest=Repeat -Dtimes=200}. */
class Repeat {
  @Test
  void passesEveryTime() {
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(OrderTest.class)).build();
    int times = Integer.getInteger("times", 200);
    long passed = 0;
    for (int round = 1; round <= times; round++) {
      var results = new SummaryGeneratingListener();
      LauncherFactory.create().execute(request, results);
      for (var failure : results.getSummary().getFailures()) {
        throw new AssertionError(failure.getTestIdentifier().getDisplayName() + " failed in round " + round, failure.getException());
      }
      passed += results.getSummary().getTestsSucceededCount();
    }
    System.out.println(passed + " tests passed in " + times + " rounds");
  }
}
