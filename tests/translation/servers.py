"""Servers on loopback: one that follows a script, and llama.cpp with a model of a few kilobytes."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import requests

from kowairo.translation.prompts import SOURCE_HEADING

EXAMPLES = Path(__file__).parents[2] / "examples"
ENGLISH, JAPANESE = EXAMPLES / "the-lantern.txt", EXAMPLES / "the-lantern.draft.ja.txt"
NAMES = {"Nora": "ノラ", "Penhale": "ペンヘイル", "Ashby": "アシュビー", "Tregear": "トレギア"}
CAST = [
    {
        "id": "nora-penhale",
        "gender": "female",
        "age": "child",
        "station": "The keeper's granddaughter",
        "first_person": "わたし",
        "toward": [{"listener": "mr-ashby", "calls": "Ashbyさん", "politeness": "polite"}],
    }
]


def paragraphs(text):
    return [re.sub(r"\s*\n\s*", " ", part.strip()) for part in text.split("\n\n") if part.strip()]


PAIRS = dict(zip(*(paragraphs(p.read_text("utf-8")) for p in (ENGLISH, JAPANESE)), strict=True))
_KNOWN = PAIRS | {ja.replace("　", " "): en for en, ja in PAIRS.items()} | NAMES


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def is_cast(self):
        return ": the opening" in self.prompt.partition("\n")[0]

    @property
    def is_scene(self):
        return "# Text\n" in self.prompt

    @property
    def sources(self):
        if self.is_scene:
            return re.findall(r"(?m)^\[\d+\] (?:<.*?> )?(.*)", self.prompt.partition("# Text")[2])
        lines = self.prompt.rpartition(SOURCE_HEADING)[2].strip().split("\n")
        return [] if self.is_cast else [re.sub(r"^\[\d+\] ", "", line) for line in lines]

    def translations(self):
        return [_KNOWN.get(source, "港湾局") for source in self.sources]

    def text(self, lines):
        """Return a reply in the form that was asked for."""
        if self.is_cast:
            terms = [{"english": en, "japanese": ja, "kind": "person"} for en, ja in NAMES.items()]
            return json.dumps(
                {"setting": "A Cornish lighthouse.", "profiles": CAST, "terms": terms}
            )
        if self.is_scene:
            return json.dumps({"paragraphs": [{"n": n, "text": t} for n, t in enumerate(lines, 1)]})
        return numbered(lines)


def numbered(lines):
    return "\n".join(f"[{n}] {s}" for n, s in enumerate(lines, 1)) if len(lines) > 1 else lines[0]


def reply(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {}, {"choices": [choice]}


def faithful(request):
    return reply(request.text(request.translations()))


def answer_batch(folder, script=faithful):
    """Replace a folder's replies with those to its present requests, and return the requests."""
    asked, lines = [], []
    for line in map(json.loads, Path(folder, "requests.jsonl").read_bytes().splitlines()):
        asked.append(Request(line["url"], {}, line["body"]))
        status, _, body = script(asked[-1])
        response = {"status_code": status, "body": body}
        lines.append(json.dumps({"custom_id": line["custom_id"], "response": response}))
    Path(folder, "replies.jsonl").write_text("\n".join(reversed(lines)))
    return asked


class Scripted(ThreadingHTTPServer):
    """Answers with `script(request)`, a status, headers and a body; if None, it hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = faithful, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def asked(self):
        return [source for request in self.requests for source in request.sources]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(self.path, dict(self.headers), body))
        if answer := self.server.script(request):
            status, headers, content = answer
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

    def log_message(self, *details):
        pass


def write_tiny_model(path):
    """Write a Llama of one layer that reads bytes, and says "x" for ever."""
    gguf = pytest.importorskip("gguf")
    tokens, width = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))], 32
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([2, 3, 3] + [6] * 256)
    output = np.zeros((len(tokens), width), np.float32)
    output[tokens.index("<0x78>")] = 1
    writer.add_tensor("output.weight", output)
    writer.add_tensor("token_embd.weight", np.ones_like(output))
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(width, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((width, width), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(model, says, key):
    """Run llama.cpp's own server, held by a grammar to one reply. Yield its address."""
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama.cpp's llama-server on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "--api-key", key]
    command += ["--threads", "1", "--chat-template", "chatml", "--grammar", f'root ::= "{says}"']
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and not _is_ready(port):
            time.sleep(0.05)
        assert process.poll() is None, "llama-server did not start"
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def _is_ready(port):
    with suppress(requests.ConnectionError):
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=30).ok
