"""The toy extension, built into a project."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

from tests.project import meta_of

SOURCES = Path(__file__).parent / "project"


def build_records(folder, compiler, flags):
    """Linked without the flags, since GCC would add a runtime of its own."""
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    headers = f"-I{sysconfig.get_path('include')}"
    subprocess.run([compiler, *flags.split(), headers, "-fPIC", "-c", "records.c"], cwd=folder, check=True)
    subprocess.run([compiler, "-shared", "records.o", "-o", "records.so"], cwd=folder, check=True)


def by_claim(project, name="records"):
    return {
        meta_of(folder)["identity"]["claim"].partition(": ")[2]: folder for folder in project.findings(name)
    }
