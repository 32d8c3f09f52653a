"""Verdicts as JUnit XML, for CI systems."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def junit_xml(cases: Sequence[tuple[str, list[str], list[str]]]) -> bytes:
    """`cases` are a name, its failures and its notes."""
    failed = sum(bool(failures) for _, failures, _ in cases)
    suite = ElementTree.Element("testsuite", name="serbench verify", tests=str(len(cases)), failures=str(failed))
    for name, failures, notes in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="serbench.verify", name=name)
        if failures:
            ElementTree.SubElement(case, "failure", message=failures[0]).text = "\n".join(failures)
        if notes:
            ElementTree.SubElement(case, "system-out").text = "\n".join(notes)
    return _NOT_XML.sub("?", ElementTree.tostring(suite, "unicode")).encode()
