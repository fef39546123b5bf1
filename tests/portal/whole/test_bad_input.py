"""No input is answered with a server error, and every reply fits the schema."""

import copy
import os
import re
from base64 import b64encode
from urllib.parse import urlencode

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from portal.accounts.models import Role
from portal.api.reference import openapi
from tests.portal.whole.rules import ADMINS, MEMBERS, OWNERS, USERS, readable, stated_rules
from tests.portal.whole.visitors import Visitor, undone

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))  # for each call
CHECKS = [
    checks.status_code_conformance,  # 500 is not among the statuses of the schema
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
JUNK = ["\0", "9" * 30, "-1", "²", "nan", "é" * 300, "1"]


@pytest.fixture
def visitor(ids, owner, admin, pubmed):
    """Someone who is let in everywhere."""
    owner.project.memberships.create(user=admin, role=Role.OWNER)
    return Visitor(admin)


def real_parameters(path, ids):
    """The path's parameters, as an address of the rules fills them."""
    pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", path)
    addresses = (address.format(**ids).partition("?")[0] for address in stated_rules())
    return next(filter(None, (re.fullmatch(pattern, a) for a in addresses))).groupdict()


def schema_faults(operation, real, site, headers):
    found = set()

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(st.one_of(operation.as_strategy(mode) for mode in GenerationMode), st.integers(0, 4))
    def fuzz(case, chance):
        if chance < 4:  # else the ids are made up too
            case.path_parameters = real
        with undone():
            reply = case.call(base_url=site, headers=headers)
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as group:
            found.update(f"{operation.label}: {fault}"[:600] for fault in group.exceptions)

    fuzz()
    return found


def test_schemathesis_finds_nothing(visitor, ids, site):
    found = []
    schema = copy.deepcopy(openapi())
    for call in (call for path in schema["paths"].values() for call in path.values()):
        del call["security"]  # or the token would be made up too
    for result in schemathesis.openapi.from_dict(schema).get_all_operations():
        operation = result.ok()
        found += schema_faults(operation, real_parameters(operation.path, ids), site, visitor.token)
    assert not found, "\n".join(found)


def test_junk_in_a_pages_fields_is_no_server_error(visitor, ids):
    pages = {a.format(**ids): r for a, r in stated_rules().items() if not a.startswith("/api/")}
    shown = " ".join(visitor.ask("GET", address).text for address in pages)
    names = {a or b for a, b in re.findall(r' name="(\w+)"|[?;](\w+)=', shown)} | {"page"}
    found = []
    for address, rules in pages.items():
        for method in rules:
            for junk in JUNK:
                fields, path = urlencode(dict.fromkeys(names, junk)), address.partition("?")[0]
                asked = (f"{path}?{fields}", "") if method == "GET" else (path, fields)
                if visitor.ask(method, *asked).status == 500:
                    found.append(f"{method} {path} with {junk[:30]!r}")
    assert {"q", "username"} < names
    assert not found, "\n".join(found)


def test_a_made_up_cursor_is_no_server_error(visitor, ids):
    lists = [a.format(**ids) for a in readable(USERS, MEMBERS, OWNERS, ADMINS) if a.endswith("s/")]
    cursors = [b64encode(f"p={junk}".encode()).decode() for junk in ("abc", "9" * 30, "%00")]
    asked = [f"{a}?{urlencode({'cursor': c})}" for a in lists if "/api/" in a for c in cursors]
    assert len(asked) > 30
    assert [address for address in asked if visitor.ask("GET", address).status == 500] == []
