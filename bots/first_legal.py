"""The smallest complete bot: it speaks the protocol itself, and always takes the first legal action."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "action": 0}), flush=True)
