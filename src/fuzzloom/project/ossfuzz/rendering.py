"""Filling in the files of templates/."""

import json
import shlex

import jinja2

# Workflows and shell scripts have uses of their own for braces.
_TEMPLATES = jinja2.Environment(
    "<%",
    "%>",
    "<<",
    ">>",
    "<#",
    "#>",
    trim_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
    loader=jinja2.PackageLoader(__package__ or ""),
)
_TEMPLATES.filters |= {"shell": shlex.quote, "yaml": json.dumps}


def rendered(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(values)
