"""Plots in a real kernel, with this file in the place of the browser."""

import io
import os
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from PIL import Image

import symbound as sb

START = """
import ipywidgets as w, symbound as sb, sys
def draw(c=1, **options):
    global last
    last = sb.plot("c/m", c=c, m=[1, 2], **options)
    return last
def change(c):
    draw(c).figure.set_facecolor((c / 255, 0, 0))
"""


class Notebook:
    """Sends requests, and returns what each shows: as (place, "image" or text) pairs."""

    def __init__(self, client):
        self.client = client

    def run(self, code):
        return self._shown(self.client.execute(code))

    def value(self, code):
        return self.run(f"print({code}, end='')")[0][1]

    def drag(self, slider, value):
        data = {"method": "update", "state": {"value": value}, "buffer_paths": []}
        content = {"comm_id": self.value(f"{slider}.model_id"), "data": data}
        message = self.client.session.msg("comm_msg", content)
        self.client.shell_channel.send(message)
        return self._shown(message["header"]["msg_id"])

    @property
    def red(self):
        """Of the last image's background, which ``change`` sets after it has plotted."""
        return Image.open(io.BytesIO(b64decode(self.image))).getpixel((0, 0))[0]

    def _shown(self, request):
        shown, capturing = [], set()
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if content.get("execution_state") == "idle":
                return shown
            place, data = "widget" if capturing else "cell", content.get("data", {})
            if kind == "comm_msg" and "msg_id" in data.get("state", {}):
                (capturing.add if data["state"]["msg_id"] else capturing.discard)(
                    content["comm_id"]
                )
            elif kind in ("display_data", "execute_result") and "image/png" in data:
                self.image = data["image/png"]
                shown.append((place, "image"))
            elif kind in ("stream", "error", "clear_output"):
                shown.append((place, content.get("text") or content.get("ename") or "clear"))


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    manager = KernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(folder / "kernel.json"),
    )
    paths = {"PYTHONPATH": str(Path(sb.__file__).parents[1]), "IPYTHONDIR": str(folder)}
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    manager.start_kernel(env=env | paths, cwd=folder)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        notebook = Notebook(client)
        notebook.run(START)
        # The very first plot is made inside a `with` block that began before symbound was used.
        notebook.first = notebook.run("with w.Output(): change(1)")
        notebook.loaded_pyplot = notebook.value("'matplotlib.pyplot' in sys.modules")
        yield notebook
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


IMAGE, IN_WIDGET, CLEAR = ("cell", "image"), ("widget", "image"), ("widget", "clear")


def test_the_first_plot_draws_in_its_widget_and_needs_no_pyplot(notebook):
    assert (notebook.first, notebook.loaded_pyplot) == ([IN_WIDGET], "False")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("draw()", [IMAGE]),
        ("draw().figure", [IMAGE]),
        ("draw();", [IMAGE]),
        ("for c in (1, 2): draw(c)", [IMAGE, IMAGE]),
        ("display(draw()); print(1, end='')", [IMAGE, ("cell", "1")]),
        ("draw(); 1/0", [("cell", "ZeroDivisionError"), IMAGE]),
        ("sb.plot('c/m', m=[1, 2])", [("cell", "EvaluationError")]),
        ("from matplotlib.figure import Figure; draw(ax=Figure().subplots());", []),
        ("%%capture\ndraw();", []),
        ("draw()\nwith w.Output(): draw(2)", [IN_WIDGET, IMAGE]),
        ("draw()\nwith w.Output(): display(last)", [IN_WIDGET]),
        ("out = w.Output()\nwith out: draw(); out.clear_output()", [CLEAR, IN_WIDGET]),
        ("import threading; t = threading.Thread(target=draw); t.start(); t.join()", []),
    ],
)
def test_each_plot_shows_once_where_it_was_made(notebook, code, expected):
    assert notebook.run(code) == expected
    assert notebook.run("pass") == []


def test_a_plot_shows_as_the_cell_left_it(notebook):
    assert notebook.run("change(1)") == [IMAGE]
    assert notebook.red == 1


@pytest.mark.parametrize(
    "code",
    [
        "w.interact(change, c=slider)",
        "w.interact(lambda c: change(c) or last, c=slider)",
        "w.interactive_output(change, {'c': slider})",
        "out = w.Output()\n"
        "slider.observe(out.capture(True, wait=True)(lambda x: change(x.new)), 'value')",
    ],
)
def test_each_move_of_a_slider_replaces_the_plot(notebook, code):
    assert IMAGE not in notebook.run(f"slider = w.IntSlider(1, 1, 9)\n{code}")
    for value in (2, 3):
        assert notebook.drag("slider", value) == [CLEAR, IN_WIDGET]
        assert notebook.red == value


def test_beside_pyplot(notebook):
    assert notebook.run("import matplotlib.pyplot as plt; draw(ax=plt.gca());") == [IMAGE]
    assert notebook.run("draw().figure") == [IMAGE]
    assert notebook.run("draw(); plt.show(); print(plt.get_fignums(), end='')") == [
        IMAGE, ("cell", "[]"),
    ]  # fmt: skip


def test_a_terminal_is_left_alone(tmp_path):
    code = (
        "from IPython import InteractiveShell;"
        "InteractiveShell.instance().run_cell("
        "\"import symbound as sb; ax = sb.plot('1/m', m=[1, 2]); print('drawn')\")"
    )
    env = os.environ | {"IPYTHONDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.stdout == "drawn\n"
