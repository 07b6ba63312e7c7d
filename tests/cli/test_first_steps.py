"""What a newcomer meets: help, mistakes, and clearing up."""
import contextlib
import json
import os
import pty
import shutil
import signal

import pytest

from support.machine import wait_until
from support.scripted import calls, cut_off, only_entry, scripted_profile


def at_a_terminal(machine, *arguments):
    ours, theirs = pty.openpty()
    machine.start(*arguments, stdout=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while block := screen.read(4096):
            shown += block
    return shown.decode()


@pytest.mark.parametrize("command", [[], ["benchmark"], ["compare"], ["export"]])
def test_help_fits_80_columns_and_loses_no_word(machine, command):
    machine.env["NO_COLOR"] = "1"
    shown = at_a_terminal(machine, *command, "--help")
    assert [line for line in shown.splitlines() if len(line) > 80] == []
    assert shown.split() == machine.run(*command, "--help").stdout.split()


def test_a_report_of_two_results_points_to_merge(machine):
    assert "runner merge" in machine.run("export", "a", "b", "-o", "r.html", status=2).stderr


def test_builds_can_be_deleted_even_under_a_partial_run(machine):
    scripted_profile(machine, "long", 'if [ "$n" = 2 ]; then sleep 600; fi; score 7')
    cut_off(machine, "long", 2, signal.SIGKILL, "long", "--name", "mine")
    for folder in ["installed", "running"]:
        shutil.rmtree(machine.home / folder)
    assert only_entry(machine.json("resume", "mine"))["samples"] == [7, 7, 7]


def test_a_trial_during_which_the_runner_was_suspended_is_repeated(machine):
    go = machine.folder / "go"
    scripted_profile(machine, "paused", f"until [ -e {go} ]; do sleep 0.01; done; score $n")
    process = machine.start("benchmark", "paused", "--runs", 2, "--json")
    wait_until(lambda: calls(machine, "paused"))
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    go.touch()
    process.send_signal(signal.SIGCONT)
    printed, said = process.communicate()
    entry = only_entry(json.loads(printed))
    assert (entry["samples"], entry["sample_trials"]) == ([2, 3], [1, 2])
    assert "suspended" in said


def test_ctrl_c_at_a_question_is_not_a_no(machine):
    scripted_profile(machine, "terms", "score 7", InstallationAgreement="Be kind.")
    ours, theirs = pty.openpty()
    process = machine.start("benchmark", "terms", "--name", "mine", stdin=theirs, stderr=theirs)
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 4096)
    wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 130
    assert only_entry(machine.json("resume", "mine", "--yes"))["value"] == 7


def test_compare_says_whose_run_got_another_label(machine):
    scripted_profile(machine, "demo", "score 1")
    for name in "before", "after":
        machine.run("benchmark", "demo", "--name", name, "--label", "box")
    assert "'box (2)' is the run of after." in machine.run("compare", "before", "after").stderr
