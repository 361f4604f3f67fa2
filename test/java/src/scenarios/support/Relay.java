package scenarios.support;

import static scenarios.support.Checks.inBackground;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/** Stands between one client and the broker, to lose the broker's replies on demand. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    private volatile Socket client;
    /** The connection that no longer hears the broker. */
    private volatile Socket deaf;

    public Relay() throws IOException {
        URI broker = URI.create(Clients.url());
        inBackground(() -> {
            while (true) {
                Socket accepted = client = listener.accept();
                try {
                    Socket server = new Socket(broker.getHost(), broker.getPort());
                    inBackground(() -> pump(accepted, server));
                    inBackground(() -> pump(server, accepted));
                } catch (IOException brokerIsDown) {
                    accepted.close();
                }
            }
        });
    }

    private Void pump(Socket from, Socket to) throws IOException {
        try (from; to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                if (to != deaf) to.getOutputStream().write(buffer, 0, length);
            }
        }
        return null;
    }

    public String url() {
        return "tcp://127.0.0.1:" + listener.getLocalPort();
    }

    public String failoverUrl() {
        return "failover:(" + url() + ")?initialReconnectDelay=200&maxReconnectDelay=500";
    }

    /** From now on the broker hears the present connection, but its replies are lost. */
    public void loseReplies() {
        deaf = client;
    }

    /** Drops the present connection. The next works normally. */
    public void cut() throws IOException {
        client.close();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
