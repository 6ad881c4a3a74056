"""Runs the examples in a page of the manual.

A page's blocks fenced as `sh` or `python` run in order, in a scratch folder that starts with data/,
build/, and the synthetic, labelled gallery.npz and probes.npz. Its Python blocks share their
variables. A block that cannot run there, because it installs something or needs the reader's own
data or hardware, is fenced as `sh no-run` or `python no-run`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import BUILD, ROOT

# So that mpirun starts in a container, and on few cores.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


def blocks(text):
    return re.findall(r"^```([^\n]*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def run_examples(text, page, irb, folder, monkeypatch):
    synthetic = irb.synth(eyes=40, samples=5)
    synthetic[[i for i in range(200) if i % 5]].save("gallery.npz")
    synthetic[::5].save("probes.npz")
    (folder / "data").symlink_to(ROOT / "data")
    (folder / "build").symlink_to(BUILD)
    for programs in (Path(sys.executable).parent, BUILD):
        monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    variables = {}
    for language, code in blocks(text):
        if language == "sh":
            command = ["bash", "-euxo", "pipefail", "-c", code]
            subprocess.run(command, env=os.environ | OPEN_MPI, check=True, timeout=300)
        elif language == "python":
            exec(compile(code, page, "exec"), variables)  # noqa: S102


def unknown_options(text, irisbatch):
    """Those that help does not list, in the commands that do not run."""
    unrun = [code.replace("\\\n", " ") for kind, code in blocks(text) if kind == "sh no-run"]
    lines = "\n".join(unrun + re.findall(r"`(irisbatch [^`]*)`", text))
    commands = re.findall(r"(?<![/\w])irisbatch(?:-mpi)? (?!help)([a-z]+)([^|#\n]*)", lines)
    return {
        (command, option)
        for command, rest in commands
        for option in set(re.findall(r"--[a-z-]+", rest))
        - set(re.findall(r"--[a-z-]+", irisbatch("help", command).stdout))
    }
