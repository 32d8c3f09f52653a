"""Verdicts as JUnit XML, for CI systems."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ser_bench.errors import InputError
from ser_bench.runtime.files import can_write, write_whole

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Case:
    name: str
    failures: Sequence[str] = ()  # it was verified, and differs
    notes: Sequence[str] = ()
    error: str | None = None  # it could not be verified


def check_destination(path: Path) -> bool:
    """Refuse a path where a report cannot go, or would destroy something else. True if it holds an earlier report."""
    taken = path.exists() and not (path.is_file() and path.stat().st_size == 0)
    if taken and not _is_report(path):
        raise InputError(f"{path} exists, and is no JUnit report. Give --junit another file.")
    if not can_write(path.resolve().parent):
        raise InputError(f"{path} cannot be written. Give --junit another file.")
    return taken


def write_report(path: Path, cases: Sequence[Case]) -> None:
    check_destination(path)  # again, since the reruns can take hours
    write_whole(path.resolve(), _xml(cases))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        return ElementTree.parse(path).getroot().tag in ("testsuite", "testsuites")
    except (ElementTree.ParseError, ValueError, LookupError):
        return False


def _xml(cases: Sequence[Case]) -> bytes:
    suite = ElementTree.Element(
        "testsuite",
        name="serbench verify",
        tests=str(len(cases)),
        failures=str(sum(bool(case.failures) for case in cases)),
        errors=str(sum(case.error is not None for case in cases)),
        skipped="0",
    )
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname="serbench.verify", name=case.name)
        if case.error is not None:
            ElementTree.SubElement(element, "error", message=case.error.partition("\n")[0]).text = case.error
        if case.failures:
            ElementTree.SubElement(element, "failure", message=case.failures[0]).text = "\n".join(case.failures)
        if case.notes:
            ElementTree.SubElement(element, "system-out").text = "\n".join(case.notes)
    return _NOT_XML.sub("?", ElementTree.tostring(suite, "unicode")).encode()
