import json
import time

import httpx2


def record(response: httpx2.Response) -> None:
    response.read()  # A stream then arrives all at once.
    request = response.request
    body = json.loads(request.content or "null")
    line = {
        "timestamp": time.time() - response.elapsed.total_seconds(),
        "request": {"url": str(request.url), "body": body},
        "response": {"status_code": response.status_code, "body_raw": response.text},
    }
    with open("requests.jsonl", "a", encoding="utf-8") as log:
        log.write(json.dumps(line) + "\n")


# Anthropic(http_client=recorder), or OpenAI(http_client=recorder)
recorder = httpx2.Client(event_hooks={"response": [record]}, timeout=600)
