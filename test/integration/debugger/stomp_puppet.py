"""One stomp.py connection, driven a line at a time: a JSON list of a command and its headers."""
import json
import queue
import sys

import stomp

answers, messages = queue.Queue(), queue.Queue()


class Listener(stomp.ConnectionListener):
    def on_message(self, frame):
        messages.put(frame.headers)

    def on_receipt(self, frame):
        answers.put({})

    def on_error(self, frame):
        answers.put({"error": frame.headers["message"]})


connection = stomp.Connection12([("127.0.0.1", int(sys.argv[1]))])
connection.set_listener("", Listener())
connection.connect(wait=True, headers={"client-id": sys.argv[2]})

for line in sys.stdin:
    command, headers = json.loads(line)
    if command == "receive":
        print(json.dumps(messages.get(timeout=20)))
    else:
        connection.send_frame(command, {**headers, "receipt": "done"}, "body" if command == "SEND" else "")
        print(json.dumps(answers.get(timeout=20)))
