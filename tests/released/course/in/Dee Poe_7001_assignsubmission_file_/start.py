import json
import sys

from choices import LAST

game = 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}))
    elif message["type"] == "game_start":
        game += 1
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "action": LAST % len(message["legal"])}))
