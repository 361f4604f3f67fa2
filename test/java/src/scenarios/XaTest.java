package scenarios;

import static scenarios.support.Checks.*;
import static scenarios.support.Messages.*;
import static scenarios.support.Steps.*;

import jakarta.jms.*;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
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

    @Deep
    void xaEmptyBranchVotesReadOnly(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        equal("vote", XAResource.XA_RDONLY, branch.endAndPrepare());
        equal("in doubt", false, branch.isInDoubt());
    }

    @Deep
    void xaSuspendAndResume(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        send(branch.session, t.queue(), "m0");
        branch.resource.end(branch.xid, XAResource.TMSUSPEND);
        branch.resource.start(branch.xid, XAResource.TMRESUME);
        send(branch.session, t.queue(), "m1");
        branch.endAndPrepare();
        branch.resource.commit(branch.xid, false);
        t.expectLeft(t.queue(), "m0", "m1");
    }

    @Deep
    void xaSecondConnectionJoins(Run t) throws Exception {
        Branch first = Branch.begin(t);
        send(first.session, t.queue("a"), "a");
        first.end();
        Branch second = new Branch(t);
        equal("same resource manager", true, first.resource.isSameRM(second.resource));
        second.resource.start(second.xid, XAResource.TMJOIN);
        send(second.session, t.queue("b"), "b");
        second.end();
        first.resource.prepare(first.xid);
        first.resource.commit(first.xid, false);
        t.expectLeft(t.queue("a"), "a");
        t.expectLeft(t.queue("b"), "b");
    }

    @Deep
    void xaBranchesEndSeparately(Run t) throws Exception {
        Branch committed = Branch.begin(t, 1);
        Branch rolledBack = Branch.begin(t, 2);
        send(committed.session, t.queue(), "kept");
        send(rolledBack.session, t.queue(), "lost");
        committed.endAndPrepare();
        rolledBack.endAndPrepare();
        rolledBack.resource.rollback(rolledBack.xid);
        committed.resource.commit(committed.xid, false);
        t.expectLeft(t.queue(), "kept");
    }

    @Deep
    void xaUnpreparedDiesWithItsConnection(Run t) throws Exception {
        t.send(t.queue("in"), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue("in")), "job");
        send(branch.session, t.queue("out"), "result");
        branch.end();
        t.cutSocket(branch.connection);
        deliveryCount(2, t.expectLeft(t.queue("in"), "job"));
        t.expectLeft(t.queue("out"));
        equal("in doubt", false, new Branch(t).isInDoubt());
    }

    @Deep
    void xaPreparedReceiveIsHeldUntilRolledBack(Run t) throws Exception {
        t.send(t.queue(), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue()), "job");
        branch.endAndPrepare();
        t.cutSocket(branch.connection);
        MessageConsumer other = t.consumer(t.queue());
        expect(other);
        Branch recovery = new Branch(t);
        recovery.resource.rollback(recovery.xid);
        expect(other, "job");
        equal("in doubt", false, recovery.isInDoubt());
    }

    @Deep
    void xaConsumerClosedBeforeCommit(Run t) throws Exception {
        // As Spring's listener container does without caching.
        t.send(t.queue(), "m0", "m1");
        Branch branch = Branch.begin(t);
        MessageConsumer consumer = branch.session.createConsumer(t.queue());
        take(consumer, "m0");
        consumer.close();
        branch.endAndPrepare();
        branch.resource.commit(branch.xid, false);
        t.expectLeft(t.queue(), "m1");
    }

    @Deep
    void xaPublishesAndConsumesDurably(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        Branch publisher = Branch.begin(t);
        send(publisher.session, t.topic(), "m0", "m1");
        publisher.endAndPrepare();
        t.expectBacklog(t.topic(), null);
        publisher.resource.commit(publisher.xid, false);

        Branch subscriber = Branch.begin(t, Branch.SUBSCRIBER);
        take(subscriber.session.createDurableSubscriber(t.topic(), SUBSCRIPTION), "m0");
        subscriber.endAndPrepare();
        subscriber.resource.commit(subscriber.xid, false);
        subscriber.connection.close();
        t.expectBacklog(t.topic(), null, "m1");
    }

    @Deep
    void xaTwoPhaseCommitNeedsPrepare(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        send(branch.session, t.queue(), "m0");
        branch.end();
        equal("error code", XAException.XAER_PROTO,
                fails(XAException.class, () -> branch.resource.commit(branch.xid, false)).errorCode);
        t.expectLeft(t.queue());
    }

    @Deep
    void xaFinishedBranchIsUnknown(Run t) throws Exception {
        Branch branch = Branch.begin(t);
        send(branch.session, t.queue(), "m0");
        branch.endAndPrepare();
        branch.resource.commit(branch.xid, false);
        XAException refusal = fails(XAException.class, () -> branch.resource.commit(branch.xid, false));
        equal("error code", XAException.XAER_NOTA, refusal.errorCode);
        fails(XAException.class, () -> branch.resource.rollback(branch.xid));
        t.expectLeft(t.queue(), "m0");
    }

    @BeforeRestart
    void beforePreparedXaRollsBack(Run t) throws Exception {
        t.send(t.queue("in"), "job");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue("in")), "job");
        send(branch.session, t.queue("out"), "result");
        branch.endAndPrepare();
    }

    @AfterRestart
    void afterPreparedXaRollsBack(Run t) throws Exception {
        Branch recovery = new Branch(t);
        recovery.resource.rollback(recovery.xid);
        equal("in doubt", false, recovery.isInDoubt());
        t.expectLeft(t.queue("in"), "job");
        t.expectLeft(t.queue("out"));
    }

    @BeforeRestart
    void beforePreparedXaOnDurable(Run t) throws Exception {
        t.subscribeAndLeave(t.topic(), null);
        t.send(t.topic(), "consumed");
        Branch branch = Branch.begin(t, Branch.SUBSCRIBER);
        take(branch.session.createDurableSubscriber(t.topic(), SUBSCRIPTION), "consumed");
        send(branch.session, t.topic(), "published");
        branch.endAndPrepare();
    }

    @AfterRestart
    void afterPreparedXaOnDurable(Run t) throws Exception {
        Branch recovery = new Branch(t, Branch.SUBSCRIBER);
        recovery.resource.commit(recovery.xid, false);
        recovery.connection.close();
        t.expectBacklog(t.topic(), null, "published");
    }

    @BeforeRestart
    void beforeFinishedXaIsNotInDoubt(Run t) throws Exception {
        Branch committed = Branch.begin(t, 1);
        Branch rolledBack = Branch.begin(t, 2);
        send(committed.session, t.queue(), "kept");
        send(rolledBack.session, t.queue(), "lost");
        committed.endAndPrepare();
        rolledBack.endAndPrepare();
        rolledBack.resource.rollback(rolledBack.xid);
        committed.resource.commit(committed.xid, false);
    }

    @AfterRestart
    void afterFinishedXaIsNotInDoubt(Run t) throws Exception {
        equal("in doubt", false, new Branch(t).isInDoubt());
        t.expectLeft(t.queue(), "kept");
    }

    @Deep
    void xaRollbackRedeliversToTheOpenConsumer(Run t) throws Exception {
        t.send(t.queue(), "job");
        Branch branch = Branch.begin(t);
        MessageConsumer consumer = branch.session.createConsumer(t.queue());
        for (boolean prepared : new boolean[] {false, true}) {
            take(consumer, "job");
            branch.end();
            if (prepared) branch.resource.prepare(branch.xid);
            branch.resource.rollback(branch.xid);
            branch.resource.start(branch.xid, XAResource.TMNOFLAGS);
        }
        expect(consumer, "job");
        branch.end();
        branch.resource.commit(branch.xid, true);
        counters(t, t.queue(), "size=0 dequeueCount=1");
    }

    @Deep
    void xaBranchesFollowEachOtherOnOneConsumer(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Branch branch = Branch.begin(t);
        Xid second = new Branch(t, 2).xid;
        MessageConsumer consumer = branch.session.createConsumer(t.queue());
        take(consumer, "m0");
        branch.endAndPrepare();
        branch.resource.commit(branch.xid, false);
        branch.resource.start(second, XAResource.TMNOFLAGS);
        take(consumer, "m1");
        branch.resource.end(second, XAResource.TMFAIL);
        branch.resource.rollback(second);
        branch.connection.close();
        t.expectLeft(t.queue(), "m1");
    }

    @Deep
    void xaPreparedReceiveIsCommittedByAnother(Run t) throws Exception {
        t.send(t.queue(), "m0", "m1");
        Branch branch = Branch.begin(t);
        take(branch.session.createConsumer(t.queue()), "m0");
        branch.endAndPrepare();
        t.cutSocket(branch.connection);
        t.expectLeft(t.queue(), "m1");
        Branch recovery = new Branch(t);
        recovery.resource.commit(recovery.xid, false);
        t.expectLeft(t.queue());
        counters(t, t.queue(), "size=0");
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
