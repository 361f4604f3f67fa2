package scenarios.support;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/**
 * Runs the scenarios that its arguments name, by tag, class or name, against the URL in the property broker.url.
 * Prints "PASS name" or "FAIL name: why" for each.
 */
public final class Runner implements TestExecutionListener {
    public static void main(String[] words) {
        // Scenarios mostly wait, so far more of them run at once than there are cores.
        String threads = System.getProperty("parallel", "12");
        Map<String, String> settings = Map.of(
                "junit.jupiter.execution.parallel.enabled", "true",
                "junit.jupiter.execution.parallel.mode.default", "concurrent",
                "junit.jupiter.execution.parallel.config.strategy", "fixed",
                "junit.jupiter.execution.parallel.config.fixed.parallelism", threads,
                "junit.jupiter.execution.parallel.config.fixed.max-pool-size", threads,
                "junit.jupiter.execution.timeout.default", "90 s",
                "junit.jupiter.execution.timeout.thread.mode.default", "SEPARATE_THREAD");
        PostDiscoveryFilter named = test ->
                FilterResult.includedIf(Arrays.stream(words).anyMatch(namesOf(test)::contains));
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectPackage("scenarios"), DiscoverySelectors.selectPackage("artemis"))
                .filters(named)
                .configurationParameters(settings)
                .build();
        LauncherFactory.create().execute(request, new Runner());
        // Some connections are left open on purpose, and their threads would keep the JVM alive.
        System.exit(0);
    }

    private static Set<String> namesOf(TestDescriptor test) {
        Set<String> names = new HashSet<>();
        if (test.getSource().orElse(null) instanceof MethodSource method) {
            String topic = method.getJavaClass().getSimpleName();
            names.addAll(List.of(topic, RunExtension.scenarioName(method.getMethodName())));
            for (TestTag tag : test.getTags()) names.addAll(List.of(tag.getName(), topic + ":" + tag.getName()));
        }
        return names;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String name = test.getSource().orElse(null) instanceof MethodSource method
                ? RunExtension.scenarioName(method.getMethodName())
                : test.getDisplayName();
        result.getThrowable().ifPresent(problem -> System.out.println("FAIL " + name + ": " + describe(problem)));
        if (test.isTest() && result.getThrowable().isEmpty()) System.out.println("PASS " + name);
    }

    /** One line: the problem, and the line of the scenario that ran into it. */
    private static String describe(Throwable problem) {
        String text = problem instanceof AssertionError ? problem.getMessage() : problem.toString();
        String where = Arrays.stream(problem.getStackTrace())
                .filter(frame -> frame.getClassName().matches("(scenarios|artemis)\\.\\w+Test"))
                .map(frame -> " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .findFirst()
                .orElse("");
        return text.replaceAll("\\p{Cntrl}+", " ") + where;
    }
}
