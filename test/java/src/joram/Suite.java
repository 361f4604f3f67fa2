package joram;

import java.util.Collections;
import java.util.List;
import junit.framework.Test;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs every class of the JORAM JMS conformance suite. Prints "PASS name" or "FAIL name: why" for each test. */
public class Suite {
    private static final List<String> CLASSES = List.of(
            "connection.ConnectionTest", "connection.TopicConnectionTest",
            "message.MessageBodyTest", "message.MessageDefaultTest", "message.MessageTypeTest",
            "message.headers.MessageHeaderTest", "message.properties.JMSXPropertyTest",
            "message.properties.MessagePropertyConversionTest", "message.properties.MessagePropertyTest",
            "queue.QueueBrowserTest", "queue.TemporaryQueueTest",
            "selector.SelectorSyntaxTest", "selector.SelectorTest",
            "session.QueueSessionTest", "session.SessionTest", "session.TopicSessionTest", "session.UnifiedSessionTest",
            "topic.TemporaryTopicTest");

    public static void main(String[] args) throws Exception {
        for (String name : CLASSES) {
            TestSuite suite = new TestSuite(Class.forName("org.objectweb.jtests.jms.conform." + name));
            // One at a time, because the tests share their client ids.
            for (Test test : Collections.list(suite.tests())) {
                TestResult result = new TestResult();
                test.run(result);
                List<TestFailure> problems = Collections.list(result.errors());
                problems.addAll(Collections.list(result.failures()));
                String label = test.toString().replace("org.objectweb.jtests.jms.conform.", "");
                System.out.println(problems.isEmpty() ? "PASS " + label : "FAIL " + label + ": " + problems.get(
                        0).thrownException());
            }
        }
        System.exit(0);
    }
}
