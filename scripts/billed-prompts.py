"""Prints a prompts.jsonl for test/recorded/prompts.ts from the VCR cassettes under a folder. Needs PyYAML.

Usage: python3 scripts/billed-prompts.py FOLDER > prompts.jsonl
"""

import collections
import gzip
import json
import pathlib
import re
import sys

import yaml

PROTOCOLS = {"/chat/completions": "openai-chat", "/responses": "openai-responses", "/v1/messages": "anthropic"}
# The estimator counts only text that the request holds: no media, no provider's tool, no turn kept on the server.
UNSEEN_INPUT = re.compile(
    r'"type": "(image|input_image|image_url|input_file|file|document|input_audio|item_reference|web_|code_|mcp)'
    r'|"(previous_response_id|encrypted_content|mcp_servers)": ["\[]'
)


def text_of(body):
    if isinstance(body, bytes):
        return (gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body).decode(errors="replace")
    return body or ""


def billed_input(reply):
    """The last input count in a reply, whole or streamed, with the cached tokens that Anthropic counts apart."""

    def last(name):
        return int((re.findall(rf'"{name}": ?(\d+)', reply) or [0])[-1])

    cached = last("cache_read_input_tokens") + last("cache_creation_input_tokens")
    return last("prompt_tokens") or last("input_tokens") + cached


prompts = {}
left_out = collections.Counter()
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.yaml")):
    for exchange in yaml.safe_load(path.read_text()).get("interactions", []):
        url = exchange["request"]["uri"].split("?")[0]
        protocol = next((name for end, name in PROTOCOLS.items() if url.endswith(end)), None)
        billed = billed_input(text_of(exchange["response"]["body"].get("string")))
        if not protocol or not billed:
            left_out["another API, or no count"] += 1
            continue
        request = json.loads(text_of(exchange["request"]["body"]))
        if UNSEEN_INPUT.search(json.dumps(request)):
            left_out["input that is no text of the request"] += 1
            continue
        key = json.dumps({**request, "stream": None, "stream_options": None}, sort_keys=True)
        prompts[key] = {"protocol": protocol, "request": request, "inputTokens": billed}

for prompt in prompts.values():
    print(json.dumps(prompt))
print(f"{len(prompts)} distinct requests. Left out: {dict(left_out)}", file=sys.stderr)
