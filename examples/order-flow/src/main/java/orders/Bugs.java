package orders;

import java.util.Set;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The bugs that are switched on. An unknown name stops the application with a list of the known ones. */
@Component
public class Bugs {
    private final Set<Bug> switchedOn;

    Bugs(Environment environment) {
        switchedOn = Binder.get(environment).bind("bugs", Bindable.setOf(Bug.class)).orElse(Set.of());
    }

    public boolean has(Bug bug) {
        return switchedOn.contains(bug);
    }
}
