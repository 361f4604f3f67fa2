package scenarios.support;

import static scenarios.support.Clients.*;

import jakarta.jms.*;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** An XA session together with the one transaction id that belongs to a scenario. */
public final class Branch {
    /** The qualifier of a branch that takes the scenario's client id, and so reaches its durable subscription. */
    public static final int SUBSCRIBER = 9;

    record Id(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}

    public final XAConnection connection;
    public final XASession session;
    public final XAResource resource;
    public final Xid xid;

    public Branch(Run t) throws JMSException {
        this(t, -1);
    }

    /** Another qualifier makes another branch of the same global transaction. */
    public Branch(Run t, int qualifier) throws JMSException {
        connection = t.adopt(xaFactory().createXAConnection());
        connection.setClientID(qualifier == SUBSCRIBER ? t.name : UUID.randomUUID().toString());
        connection.start();
        session = connection.createXASession();
        resource = session.getXAResource();
        xid = new Id(7, t.name.getBytes(StandardCharsets.UTF_8), new byte[] {0, (byte) qualifier});
    }

    public static Branch begin(Run t) throws Exception {
        return begin(t, -1);
    }

    public static Branch begin(Run t, int qualifier) throws Exception {
        Branch branch = new Branch(t, qualifier);
        branch.resource.start(branch.xid, XAResource.TMNOFLAGS);
        return branch;
    }

    public void end() throws XAException {
        resource.end(xid, XAResource.TMSUCCESS);
    }

    public int endAndPrepare() throws XAException {
        end();
        return resource.prepare(xid);
    }

    public boolean isInDoubt() throws XAException {
        return Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN))
                .anyMatch(other -> Arrays.equals(other.getGlobalTransactionId(), xid.getGlobalTransactionId()));
    }
}
