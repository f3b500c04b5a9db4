"""Reading the manual: its pages, their commands and their links."""

import re
import shlex

from support.help import commands
from support.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
PROMPT = re.compile(r"^\w*\$ ")


def prose(page):
    return FENCE.sub("", page.read_text())


def lines_of(script):
    """Its commands, without their prompts."""
    lines = (PROMPT.sub("", line.strip()) for line in script.replace("\\\n", "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def to_run(page):
    """The lines of its sh blocks, and the commands in any table column that is headed "tacho"."""
    found = [line for language, text in FENCE.findall(page.read_text()) if language == "sh"
             for line in lines_of(text)]
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.M):
        head, _, *rows = (re.split(r" *(?<!\\)\| *", row) for row in table.splitlines())
        if "tacho" in head:
            found += [line.replace("\\|", "|") for row in rows
                      for line in re.findall(r"`(tacho [^`]+)`", row[head.index("tacho")])]
    return found


def to_read(page):
    """The commands that it only shows: before some output, or within a sentence."""
    shown = [PROMPT.sub("", line) for language, text in FENCE.findall(page.read_text())
             for line in text.splitlines() if language != "sh" and PROMPT.match(line)]
    return shown + re.findall(r"`((?:sudo )?tacho [^`]+)`", " ".join(prose(page).split()))


def calls(line):
    """The words that follow each "tacho" that the line runs."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    parts = [[]]
    for word in lexer:
        if set(word) <= set(lexer.punctuation_chars):
            parts.append([])
        else:
            parts[-1].append(word)
    for part in parts:
        while part and re.fullmatch(r"sudo|\w+=.*", part[0]):
            part.pop(0)
        if part[1:] and re.fullmatch(r"(.*/)?tacho(-sim)?", part[0]):
            yield part[1:]


def parse(words):
    """The command's row, the long names of the options, and the other words. Fails if unknown."""
    depth = 2 if " ".join(words[:2]) in commands() else 1
    command = commands().get(" ".join(words[:depth]))
    assert command, f"tacho has no command {words[0]}"
    spellings = {"--help": {"name": "help", "argument": None}}
    for option in command["options"]:
        spellings[f"--{option['name']}"] = spellings[f"-{option['letter']}"] = option
    rest, names, others = list(words[depth:]), set(), []
    while rest:
        word = rest.pop(0)
        if word == "--":
            break
        if not re.match("-.", word):
            others.append(word)
            if command["runs_command"]:
                break
            continue
        spelling = word.split("=")[0] if word.startswith("--") else word[:2]
        assert spelling in spellings, f"tacho {command['name']} has no option {spelling}"
        argument = spellings[spelling]["argument"]
        names.add(spellings[spelling]["name"])
        if not argument and word != spelling:
            rest.insert(0, f"-{word[2:]}")
        elif argument and not argument.startswith("[") and word == spelling:
            del rest[:1]
    return command, names, others + rest


def links(page):
    return re.findall(r"\]\(([^) ]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}
