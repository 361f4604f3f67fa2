"""Correct stomp.py programs, run side by side. It talks with its test as test/java/src/corpus/Corpus.java does."""
import queue
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlparse

import stomp

# Longer than the 10 s after which findings take something for stuck.
SLOW_SECONDS = 13
ORDERS = "/queue/orders"
clients = []
programs = []


class Client(stomp.ConnectionListener):
    def __init__(self, url):
        self.frames = queue.Queue()
        self.receipts = queue.Queue()
        self.stomp = stomp.Connection12([(urlparse(url).hostname, urlparse(url).port)])
        self.stomp.set_listener("client", self)
        self.stomp.connect(wait=True)
        clients.append(self)

    def on_message(self, frame):
        self.frames.put(frame)

    def on_receipt(self, frame):
        self.receipts.put(frame)

    def subscribe(self, destination, ack, headers={}):
        self.stomp.subscribe(destination, id=destination, ack=ack, headers=headers, receipt="subscribed")
        self.receipts.get(timeout=60)
        return self

    def send(self, destination, count):
        for number in range(count):
            self.stomp.send(destination, f"message {number}", headers={"persistent": "true", "number": number})

    def receive(self):
        return self.frames.get(timeout=60)

    def ack(self, frame, **options):
        self.stomp.ack(frame.headers["ack"], **options)


def program(function):
    programs.append(function)


@program
def ack_auto(url):
    consumer = Client(url).subscribe(ORDERS, "auto")
    producer = Client(url)
    for _ in range(10):
        producer.send(ORDERS, 1)
        consumer.receive()
        time.sleep(SLOW_SECONDS / 10)


@program
def ack_auto_on_a_backlog(url):
    Client(url).send(ORDERS, 20)
    time.sleep(1)
    consumer = Client(url).subscribe(ORDERS, "auto")
    for _ in range(20):
        consumer.receive()


@program
def ack_auto_on_a_topic(url):
    subscriber = Client(url).subscribe("/topic/prices", "auto")
    Client(url).stomp.send("/topic/prices", "tea")
    subscriber.receive()


@program
def ack_client_in_batches(url):
    Client(url).send(ORDERS, 10)
    consumer = Client(url).subscribe(ORDERS, "client")
    for number in range(10):
        frame = consumer.receive()
        time.sleep(SLOW_SECONDS / 10)
        if number % 5 == 4:
            consumer.ack(frame)


@program
def ack_client_individual_out_of_order(url):
    Client(url).send(ORDERS, 5)
    consumer = Client(url).subscribe(ORDERS, "client-individual")
    for frame in reversed([consumer.receive() for _ in range(5)]):
        consumer.ack(frame)


@program
def slow_worker(url):
    Client(url).send(ORDERS, 3)
    consumer = Client(url).subscribe(ORDERS, "client-individual", {"activemq.prefetchSize": 1})
    for seconds in [SLOW_SECONDS, 0, 0]:
        frame = consumer.receive()
        time.sleep(seconds)
        consumer.ack(frame)


@program
def transaction_that_aborts_once(url):
    Client(url).send(ORDERS, 1)
    invoices = Client(url).subscribe("/queue/invoices", "auto")
    worker = Client(url).subscribe(ORDERS, "client-individual")
    frame = worker.receive()
    for end in [worker.stomp.abort, worker.stomp.commit]:
        transaction = worker.stomp.begin()
        worker.stomp.send("/queue/invoices", "invoice", headers={"persistent": "true"}, transaction=transaction)
        worker.ack(frame, transaction=transaction)
        end(transaction)
    invoices.receive()


@program
def selector_and_expiry(url):
    consumer = Client(url).subscribe(ORDERS, "auto", {"selector": "amount > 5 AND JMSCorrelationID = 'a'"})
    expires = int(time.time() * 1000) + 3_600_000
    Client(url).stomp.send(ORDERS, "tea", headers={"amount": 7, "correlation-id": "a", "expires": expires})
    consumer.receive()


@program
def request_and_reply(url):
    server = Client(url).subscribe(ORDERS, "client-individual")
    requester = Client(url).subscribe("/temp-queue/replies", "auto")
    requester.stomp.send(ORDERS, "tea", headers={"reply-to": "/temp-queue/replies", "correlation-id": "a"})
    request = server.receive()
    server.stomp.send(request.headers["reply-to"], "done", headers={"correlation-id": "a"})
    server.ack(request)
    requester.receive()


print("programs", *[each.__name__ for each in programs])
with ThreadPoolExecutor(len(programs)) as threads:
    list(threads.map(lambda each, url: each(url), programs, input().split()))
print("idle")
sys.stdin.read()
for client in clients:
    client.stomp.disconnect(receipt="bye")
