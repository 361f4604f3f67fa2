package servers;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import org.apache.activemq.broker.BrokerFactory;
import org.apache.activemq.broker.BrokerService;

/** Runs ActiveMQ Classic. Arguments: its XML configuration file, and the URL of Jolokia or an empty one. */
public class ActiveMq {
    public static void main(String[] args) throws Exception {
        BrokerService broker = BrokerFactory.createBroker(new URI("xbean", args[0], null), true);
        broker.waitUntilStarted();
        if (!args[1].isEmpty()) awaitListener(URI.create(args[1]));
        System.out.println("ready");
        // Standard input closes when the test process dies, however it dies.
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    /** The Jolokia agent starts on a thread of its own. */
    private static void awaitListener(URI address) throws InterruptedException {
        while (true) {
            try {
                new Socket(address.getHost(), address.getPort()).close();
                return;
            } catch (IOException notYet) {
                Thread.sleep(50);
            }
        }
    }
}
