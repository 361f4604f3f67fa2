"""Drives a broker with stomp.py in every STOMP version, and prints what came back as JSON."""
import json
import queue
import sys

import stomp


class Inbox(stomp.ConnectionListener):
    def __init__(self):
        self.frames = queue.Queue()

    def on_message(self, frame):
        self.frames.put(frame)


port, name = int(sys.argv[1]), sys.argv[2]
for version, make in [("1.0", stomp.Connection10), ("1.1", stomp.Connection11), ("1.2", stomp.Connection12)]:
    destination = f"/queue/{name}-{version}"
    inbox = Inbox()
    connection = make([("127.0.0.1", port)], auto_content_length=False)
    connection.set_listener("inbox", inbox)
    connection.connect("admin", "admin", wait=True)

    aborted = connection.begin()
    connection.send(destination, "aborted", transaction=aborted)
    connection.abort(aborted)
    committed = connection.begin()
    connection.send(destination, "skipped", headers={"n": "1"}, transaction=committed)
    connection.send(destination, "café 队列", headers={"n": "7", "note": "a:b"}, transaction=committed)
    connection.commit(committed)

    connection.subscribe(destination, id="1", ack="client-individual", headers={"selector": "n > 5"})
    frame = inbox.frames.get(timeout=30)
    if version == "1.0":
        connection.ack(frame.headers["message-id"])
    elif version == "1.1":
        connection.ack(frame.headers["message-id"], "1")
    else:
        connection.ack(frame.headers["ack"])
    connection.disconnect(receipt="bye")
    print(json.dumps({"version": version, "body": frame.body, "note": frame.headers["note"]}))
