"""Profile and suite folders, written from Python values."""
from xml.sax.saxutils import escape

PARSER = {"OutputTemplate": "score: #_RESULT_#"}
# Leaves an executable that scores 1, and counts the builds in the file $BUILDS.
INSTALL = """echo "$1" >> "${BUILDS:-/dev/null}"
printf '#!/bin/sh\\necho "score: 1" > "$LOG_FILE"\\n' > run
chmod +x run
"""


def xml(children):
    """A dict of elements, one a line. A list repeats an element, and None leaves it out."""
    text = ""
    for name, values in children.items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None:
                inner = "\n" + xml(value) if isinstance(value, dict) else escape(str(value))
                text += f"<{name}>{inner}</{name}>\n"
    return text


def document(**children):
    return xml({"PhoronixTestSuite": children})


def option(identifier, *names, **more):
    entries = [{"Name": name, "Value": name.partition(" (")[0].lower()} for name in names]
    return {"DisplayName": identifier.title(), "Identifier": identifier,
            "Menu": {"Entry": entries}} | more


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if text is not None:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def profile_files(information=None, about=None, settings=None, parser=PARSER, install=INSTALL,
                  packages=None, files=None):
    information = {"Title": "Made Up", "ResultScale": "points", "Proportion": "HIB",
                   "Executable": "run"} | (information or {})
    made = {
        "test-definition.xml":
            document(TestInformation=information, TestProfile=about, TestSettings=settings),
        "results-definition.xml": parser and document(ResultsParser=parser),
        "downloads.xml": packages and document(Downloads={"Package": packages}),
        "install.sh": install,
    } | (files or {})
    return {name: text for name, text in made.items() if text is not None}


def write_profile(folder, **parts):
    return write_files(folder, profile_files(**parts))


def write_suite(folder, *tests):
    executes = [{"Test": test} if isinstance(test, str) else test for test in tests]
    return write_files(folder, {"suite-definition.xml": document(
        SuiteInformation={"Title": "Made Up"}, Execute=executes)})


def line_with(path, text):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)
