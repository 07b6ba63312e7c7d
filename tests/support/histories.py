"""Made-up driver histories, stored through `import`. No figure here was measured."""
import itertools
import random

from support import made_up


class History:
    """Collects runs; `regress` and `history` import those that are new, and then ask."""

    def __init__(self, machine, seed=1):
        self.machine = machine
        self.random = random.Random(seed)
        self.serial = itertools.count()
        self.runs, self.cases = [], {}

    def add(self, driver, scores, runs=3, noise=0.003, system=None, entry=None, case=None, **run):
        """`scores` is a number, or maps descriptions to numbers; None is a failure."""
        for _ in range(runs):
            number = next(self.serial)
            label = f"run-{number}"
            self.runs.append({
                "label": label, "uuid": label, "driver": driver, "gpu": "Example GPU",
                "host": "bare-metal",
                "time": f"2026-03-01T{number // 60 % 24:02}:{number % 60:02}:00Z",
            } | ({"system": system} if system else {}) | run)
            named = scores if isinstance(scores, dict) else {"Copy": scores}
            for description, score in named.items():
                measured = self.measure(score, noise) | (entry or {})
                made = made_up.case(description, {label: measured}, **case or {})
                known = self.cases.setdefault(made_up.key_of(made), made)
                if known is not made:
                    known["entries"] += made["entries"]
        return self

    def measure(self, score, noise):
        if score is None:
            return {"status": "failed", "error": "it crashed"}
        return {"samples": made_up.around(score * (1 + self.random.gauss(0, noise)), noise / 2)}

    def steps(self, *scores, **options):
        """A score for each of the drivers 500.1, 501.1, ..."""
        for index, score in enumerate(scores):
            self.add(f"{500 + index}.1", score, **options)
        return self

    def store(self, name="made-up"):
        if self.runs:
            document = made_up.result(self.runs, list(self.cases.values()), name)
            self.machine.run("import", made_up.write(self.machine, document))
            self.runs, self.cases = [], {}
        return self.machine

    def regress(self, *flags, status=0):
        return self.store().json("regress", *flags, status=status)

    def findings(self, *flags, status=0):
        return self.regress(*flags, status=status)["findings"]


def outline(findings):
    return sorted((f["last_good"], f["first_bad"], f["verdict"]) for f in findings)
