import json
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from kowairo import review_analysis
from kowairo.cli import main
from kowairo.files import storage
from kowairo.voices.inference import give_voices

from .conftest import STORY

ASSIGN = {"edit": "Assign", "quotes": [1], "speaker": "nora"}


def call(url, name, headers=(), **body):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        headers = {"Content-Type": "application/json", **dict(headers)}
        connection.request("POST", f"{urlsplit(url).path}api/{name}", json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read()


def revision(url):
    return json.loads(call(url, "open")[1])["state"]["revision"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "books.example"}, 400),
        ({"Origin": "http://books.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_sites_and_host_names_are_refused(server, path, headers, status):
    assert call(server.url, "open", headers)[0] == status
    assert (
        call(server.url, "edit", headers, revision=revision(server.url), edit=ASSIGN)[0] == status
    )
    assert storage.load(path) == STORY


@pytest.mark.parametrize("token", ["", "0" * 32 + "/", "%C3%A9/"])
def test_nothing_is_served_without_the_token(server, path, token):
    url = urlsplit(server.url)._replace(path=f"/{token}").geturl()
    status, body = call(url, "open")
    assert status == 403 and b"Nora" not in body
    assert call(url, "edit", revision=revision(server.url), edit=ASSIGN)[0] == 403
    assert storage.load(path) == STORY


def test_each_server_has_a_token_of_its_own(server, path):
    with review_analysis(str(path), port=0, browser=False) as other:
        assert call(other.url, "open")[0] == 200
        mixed = urlsplit(other.url)._replace(path=urlsplit(server.url).path).geturl()
        assert call(mixed, "open")[0] == 403


@pytest.mark.parametrize(
    "edit", [None, {"edit": "Erase"}, ASSIGN | {"quotes": "all"}, ASSIGN | {"quotes": [99]}]
)
def test_a_bad_edit_is_explained(server, edit):
    status, body = call(server.url, "edit", revision=revision(server.url), edit=edit)
    assert status == 400 and json.loads(body)["error"]


def test_a_tab_that_is_behind_cannot_edit_or_undo(server, path):
    seen = revision(server.url)
    assert call(server.url, "edit", revision=seen, edit=ASSIGN)[0] == 200
    assert call(server.url, "undo", revision=seen)[0] == 409
    status, body = call(server.url, "edit", revision=seen, edit=ASSIGN | {"speaker": "tom"})
    assert status == 409 and json.loads(body)["state"]["quotes"][1]["speaker"] == "nora"
    assert storage.load(path).quotes[1].speaker == "nora"


def test_voices_are_sent_only_on_request_and_without_embeddings(server):
    assert json.loads(call(server.url, "open")[1])["state"]["voices"] is None
    body = call(server.url, "open", voices=True)[1]
    assert set(json.loads(body)["state"]["voices"]["places"]) == {"tom", "nora", "miss-vale"}
    assert b"embedding" not in body


def test_the_work_that_an_edit_leaves_is_finished_with_no_page_to_ask_for_it(server, path):
    edit = {"edit": "Add", "name": "A Sailor", "quotes": [9]}
    assert call(server.url, "edit", revision=revision(server.url), edit=edit)[0] == 200
    server.close()
    saved = storage.load(path)
    assert saved.has_current_voices and saved.characters == give_voices(saved).characters


def test_mistakes_at_the_start_get_one_sentence(server, path, capsys):
    assert (
        main(["review", str(path), "--no-browser", "--port", str(urlsplit(server.url).port)]) == 1
    )
    assert main(["review", str(path.with_name("missing.json")), "--no-browser"]) == 1
    taken, missing = capsys.readouterr().err.splitlines()
    assert "in use" in taken and "Cannot read" in missing


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("end", "code"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_a_correction_outlives_the_command(path, end, code):
    command = [sys.executable, "-m", "kowairo", "review", path, "--no-browser", "--port", "0"]
    # A test run in the background inherits an ignored SIGINT, and would hand that on.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert urlsplit(url).hostname == "127.0.0.1"
            assert call(url, "edit", revision=revision(url), edit=ASSIGN)[0] == 200
        finally:
            process.send_signal(signal.Signals[end])
    assert process.returncode == code
    assert storage.load(path).quotes[1].confirmed
    assert storage.load(path).has_current_voices or end == "SIGKILL"
