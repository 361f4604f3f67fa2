"""Listens on two connections, or sends with a connection per message, until it is killed."""
import itertools
import sys
import time

import stomp

port, mode, user, password = sys.argv[1:]


def connect():
    connection = stomp.Connection12([("127.0.0.1", int(port))])
    connection.connect(user, password, wait=True)
    return connection


if mode == "listen":
    for name in ["parcels", "returns"]:
        connect().subscribe(f"/queue/{name}", id="1")
    print("listening")
    time.sleep(600)

for number in itertools.count():
    connection = connect()
    connection.send("/queue/parcels", "parcel")
    # Two connections stay open until the test has seen that their process was found.
    if number in (2, 4):
        input("holding\n")
    connection.disconnect(receipt="bye")
    print("sent")
    time.sleep(0.05)
