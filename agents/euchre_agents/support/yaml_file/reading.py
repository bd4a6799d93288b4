"""From a file or text to a `Document`, or to an error that names the line and the remedy."""

import os
import re

from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from euchre_agents.support.yaml_file.loader import Document, YamlError, load
from euchre_env.files import NotTextError, as_text

MAX_BYTES = 1_000_000

# Word processors and web pages leave these behind.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x0c\x1a"))


def read_yaml(path: str | os.PathLike[str]) -> Document:
    """The document in a file of at most 1 MB, in UTF-8, UTF-16 or Windows-1252."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise YamlError(f"Cannot read {os.fspath(path)}: {cause}. Check the path.") from None
    return parse_yaml(content, os.fspath(path))


def parse_yaml(content: str | bytes, source: str) -> Document:
    """The document in `content`. Messages call it `source`. An empty one holds None."""
    if len(content) > MAX_BYTES:
        raise YamlError(f"{source} is over the limit of 1 MB. Check that it is the right file.")
    try:
        text = as_text(content).translate(_INVISIBLE)
    except NotTextError as error:
        raise YamlError(f"{source}: {error}") from None
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if re.match(r"[^\S\t]*\t\s*+[^#]", line):
            raise YamlError(
                f"{source}, line {number}: this line is indented with a tab, which YAML forbids. "
                "Indent with spaces."
            )
    try:
        return load(text, source)
    except ReaderError as error:
        number = text.count("\n", 0, error.position) + 1
        raise YamlError(
            f"{source}, line {number}: control character {error.character:#x} has no place in "
            "YAML. Delete it, and save the file as plain text."
        ) from None
    except YAMLError as error:
        raise _syntax_error(error, lines, source) from None
    except YamlError:
        raise
    except (AssertionError, ValueError, OverflowError) as error:  # odd directives and escapes
        raise YamlError(f"{source} is not valid YAML: {error}. Write 'key: value' lines.") from None


def _syntax_error(error: YAMLError, lines: list[str], source: str) -> YamlError:
    context, problem = getattr(error, "context", None), getattr(error, "problem", None) or error
    mark = getattr(error, "problem_mark", None)
    if context and re.search("simple key|quoted|flow", context):
        mark = getattr(error, "context_mark", None) or mark  # where the unclosed thing began
    number = min(mark.line + 1, len(lines)) if mark else 1
    remedy = "Check the indentation, the brackets and the quotes."
    # A line without its ": " runs on into the next, and the parser stumbles only there.
    for earlier in range(number):
        if re.fullmatch(r"\s*[\w.-]+\s*(=|:[^\s/\\])[^:]*", lines[earlier].partition(" #")[0]):
            number, remedy = earlier + 1, "Write 'key: value', with a space after the colon."
            break
    if lines[number - 1].startswith("```"):
        remedy = "Delete the ``` lines, which belong to Markdown."
    if "undefined alias" in str(problem):
        remedy = "Write the value out, in quotes if it begins with '*'."
    if "escape" in str(problem):
        remedy = "Put a path with backslashes in single quotes."
    return YamlError(f"{source}, line {number}: not valid YAML ({problem!s:.120}). {remedy}")
