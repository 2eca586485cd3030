"""Driving the widget's kernel side as its front end does."""

import re
import threading


def send(widget, action, seq=None, **details):
    replies = []
    widget.send = lambda reply, files: replies.append(reply | {"files": files})
    request = {"action": action, **details}
    widget._receive(None, {"id": "1", "seq": seq or widget.envelope.seq, "request": request}, [])
    for job in [thread for thread in threading.enumerate() if thread.name == "dvr-job"]:
        job.join()
    return replies[0]


def ask(widget, action, **details):
    """Return the refusal, if there is one."""
    return send(widget, action, **details)["refusal"]


def done(widget, action, **details):
    reply = send(widget, action, **details)
    assert (reply["refusal"], widget._activity["failure"]) == (None, None), reply["refusal"]
    return reply["result"]


def listed(widget):
    return [each["seq"] for each in done(widget, "history", most=100)["candidates"]]


def screen(widget, intent=""):
    done(widget, "review", button=widget._activity["buttons"][-1]["label"], intent=intent)
    return widget._rows


def lever_of(row, at=0, **changes):
    asked = {"finding": row["id"], "lever": at, "operand": row["levers"][at]["operand"], "target": None}
    return asked | {"siblings": {}, "format": "text", "scope": "least"} | changes


def keep_alone(widget, row):
    others = done(widget, "plan_lever", **lever_of(row))["places"][1:]
    done(widget, "try_lever", **lever_of(row, siblings={each["name"]: None for each in others}))
    done(widget, "keep", number=widget._trial["number"])


def page_one(widget):
    [report] = send(widget, "download", suffix=".html")["files"]
    return " ".join(re.sub("<[^>]+>", " ", report.decode().partition("</section>")[0]).split())


def edited(widget, write, text):
    write(text)
    widget._look()
    done(widget, "save_changed_file")
