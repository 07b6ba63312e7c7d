"""INI files and reports as people type them give the clean file's result, or a reason."""
import pytest

from support.profile_folders import option, write_files, write_profile
from support.scripted import only_entry, report, scripted_profile


def write_settings(machine, text):
    return write_files(machine.folder / ".config/runner", {"config.ini": text}) / "config.ini"


@pytest.mark.parametrize("form", ["[Profiles]\nPATH={}\n", "\ufeff[profiles] \r\n path = {} \r\n"])
def test_settings(machine, form):
    write_profile(machine.folder / "café #1/pts/far-1.0.0")
    write_settings(machine, form.format(machine.folder / "café #1"))
    assert machine.json("info", "far")["id"] == "pts/far-1.0.0"


@pytest.mark.parametrize("value", ['"secret"', "'secret'", "secret  # mine", "secret ; mine"])
def test_quotes_and_comments_never_become_part_of_a_setting(machine, value):
    path = write_settings(machine, f"[server]\ntoken={value}\n")
    said = machine.run("list", "results", status=2).stderr
    assert f"{path}: write [server] token without quotes" in said and "secret" not in said


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_settings_in_another_encoding(machine, encoding):
    write_settings(machine, "[profiles]\npath=café\n".encode(encoding))
    assert "save it as UTF-8" in machine.run("list", "results", status=2).stderr


def test_names_in_runner_ini_may_have_any_letter_case(machine):
    folder = write_profile(machine.folder / "made", settings={"Option": option("Size", "S", "L")},
                           files={"runner.ini": "[Profile]\nTimeout_S=1.5\n[Defaults CPU]\nSIZE=L"})
    assert machine.json("info", folder)["timeout_s"] == 1.5
    [job] = machine.json("benchmark", folder, "--dry-run")["plan"]
    assert job["arguments"] == "l"


def test_a_reports_proportion_is_understood_or_refused(machine):
    scripted_profile(machine, "typed", report(value=1, proportion=" lib "))
    assert machine.json("benchmark", "typed")["cases"][0]["proportion"] == "LIB"
    scripted_profile(machine, "typed", report(value=1, proportion="lower"))
    assert "HIB, LIB" in only_entry(machine.json("benchmark", "typed", status=1))["error"]
