"""The built program, its projects and its manual, as the tests in this folder use them."""

import dataclasses
import json
import os
import pathlib
import re
import subprocess
import tempfile
import textwrap

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["BUILD"])
PROGRAM = BUILD / "bin/penstock"


def run(*arguments, status=0, **options):
    """What a command prints on both streams. It must end with `status`."""
    ended = subprocess.run(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    assert ended.returncode == status, f"{arguments} ended with {ended.returncode}:\n{ended.stdout}"
    return ended.stdout


class Project:
    """A folder that lasts as long as the test."""

    def __init__(self, test, program=PROGRAM):
        self.folder = pathlib.Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.program = program

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def call(self, *arguments, status=0):
        return run(self.program, "-C", self.folder, *arguments, status=status)

    def problems(self):
        command = [self.program, "-C", self.folder, "validate", "--json"]
        found = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["problems"]
        return [f"{problem['file']}: {problem['message']}" for problem in found]


@dataclasses.dataclass
class Block:
    """Fenced code in the manual."""

    place: str
    language: str
    text: str

    @property
    def file(self):
        """The file that a comment on its first line names."""
        named = re.match(r"(?:#|--) ([\w./-]+\.\w+)\n", self.text)
        return named and named[1]


def pages():
    return [SOURCE / "README.md", *sorted(SOURCE.glob("docs/**/*.md"))]


def blocks_of(page):
    text = page.read_text()
    for fence in re.finditer(r"^ *```(\w*)\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, fence.start()) + 1
        yield Block(f"{page.relative_to(SOURCE)}:{line}", fence[1], textwrap.dedent(fence[2]))
