package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;

import jakarta.jms.*;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import scenarios.support.*;

class XaTest {
    @Wide
    void xaTwoPhaseCommit(Run t) throws Exception {
        MessageConsumer consumer = t.consumer(t.queue());
        Branch branch = Branch.begin(t);
        send(branch.session, t.queue(), "m0", "m1");
        equal("vote", XAResource.XA_OK, branch.endAndPrepare());
        expect(consumer);
        branch.resource.commit(branch.xid, false);
        expect(consumer, "m0", "m1");
    }

    @Wide
    void xaOnePhaseCommit(Run t) throws Exception {
        t.send(t.queue("in"), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue("in")), "job");
        send(branch.session, t.queue("out"), "result");
        branch.end();
        branch.resource.commit(branch.xid, true);
        branch.connection.close();
        t.expectLeft(t.queue("in"));
        t.expectLeft(t.queue("out"), "result");
    }

    @Wide
    void xaPreparedOutlivesItsConnection(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        send(branch.session, t.queue(), "m0");
        branch.endAndPrepare();
        branch.connection.close();
        t.expectLeft(t.queue());
        Branch recovery = new Branch(t);
        equal("in doubt", true, recovery.isInDoubt());
        recovery.resource.commit(recovery.xid, false);
        equal("in doubt after commit", false, recovery.isInDoubt());
        t.expectLeft(t.queue(), "m0");
    }

    @Wide
    void xaUnknownBranchRefused(Run t) throws Exception {
        Branch branch = new Branch(t);
        XAException refusal = fails(XAException.class, () -> branch.resource.commit(branch.xid, false));
        equal("error code", XAException.XAER_NOTA, refusal.errorCode);
    }

    @Wide
    void xaRollback(Run t) throws Exception {
        checkRollback(t, false);
    }

    @Wide
    void xaRollbackAfterPrepare(Run t) throws Exception {
        checkRollback(t, true);
    }

    static void checkRollback(Run t, boolean prepared) throws Exception {
        t.send(t.queue("in"), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue("in")), "job");
        send(branch.session, t.queue("out"), "result");
        branch.end();
        if (prepared) branch.resource.prepare(branch.xid);
        branch.resource.rollback(branch.xid);
        branch.connection.close();
        deliveryCount(2, t.expectLeft(t.queue("in"), "job"));
        t.expectLeft(t.queue("out"));
    }
}
