"""The benchmark of language models, with a scripted model."""

import json
import sys

import language_model

from .servers import ENGLISH, answer_batch, reply


def test_drift_is_counted_and_verdicts_are_unblinded(folder, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["", *arguments])
        language_model.main()
        return capsys.readouterr().out

    def drifting(request):
        request = request._replace(body={"messages": [{"content": f"# Text\n{request.prompt}"}]})
        lines = request.translations()
        is_first = any("The ferry was" in source for source in request.sources)
        return reply(request.text([s if is_first else s.replace("ノラ", "ノーラ") for s in lines]))

    monkeypatch.setitem(language_model.RequestFiles.__init__.__kwdefaults__, "batch", 14)
    while "DONE" not in (said := run("translate", "work", str(ENGLISH), "--stretches", "2")):
        answer_batch("work/book0/kowairo"), answer_batch("work/book0/plain", drifting)
    ours, plain = (line for line in said.splitlines() if "Changes" in line)
    assert "'name spelling': 1" in plain and "name spelling" not in ours
    for number in (1, 2):
        packet = (folder / f"work/packets/{number}.txt").read_text("utf-8")
        side = json.loads((folder / "work/key.json").read_text())[number - 1]
        assert "kowairo" not in packet.lower() and "JUDGE" in packet
        verdicts = {"1": "A" if side == "kowairo" else "B", "2": "="}
        (folder / f"work/packets/{number}.verdicts.json").write_text(json.dumps(verdicts))
    assert "All: {'better': 2, 'same': 2}" in run("score", "work")
