package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import java.util.List;
import scenarios.support.*;

class BrowsingTest {
    @Wide
    void browserLeavesMessages(Run t) throws Exception {
        equal("empty queue", List.of(), t.browse(t.queue()));
        t.send(t.queue(), series(0, 5));
        equal("first look", List.of(series(0, 5)), t.browse(t.queue()));
        equal("second look", List.of(series(0, 5)), t.browse(t.queue()));
        deliveryCount(1, t.expectLeft(t.queue(), series(0, 5)));
    }

    @Wide
    void browserWithSelector(Run t) throws Exception {
        t.send(t.queue(), t.text("a", "n", 1), t.text("b", "n", 2), t.text("c", "n", 3));
        equal("browsed", List.of("a", "c"), browse(t.home().createBrowser(t.queue(), "n <> 2")));
    }
}
