package scenarios.support;

import java.lang.reflect.Method;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.extension.*;

/**
 * Gives each scenario its {@link Run}. Besides its own assertions, a scenario fails if the broker drops one of
 * its connections, reports an asynchronous error on one, or does not let one close.
 */
public final class RunExtension implements ParameterResolver, InvocationInterceptor {
    private static final String RUN_ID = UUID.randomUUID().toString().substring(0, 8);

    /** The method ackDupsOk is the scenario ack-dups-ok. */
    static String scenarioName(String methodName) {
        return methodName.replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Run.class;
    }

    @Override
    public Run resolveParameter(ParameterContext parameter, ExtensionContext context) {
        String name = scenarioName(context.getRequiredTestMethod().getName());
        boolean acrossRestart = context.getTags().stream().anyMatch(tag -> tag.endsWith("-restart"));
        return new Run(acrossRestart ? name.replaceFirst("before|after", "restart") : RUN_ID + "-" + name);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> scenario, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        try (Run run = (Run) call.getArguments().get(0)) {
            scenario.proceed();
            run.checkBackground();
        }
    }
}
