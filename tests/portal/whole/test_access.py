"""Every route, by every method, as every kind of visitor."""

import re
import uuid
from collections import defaultdict

import pytest
from django.urls import URLResolver, get_resolver, resolve

from tests.portal.whole import world
from tests.portal.whole.rules import ADMINS, STORE_NOTHING, USERS, readable, stated_rules
from tests.portal.whole.visitors import Visitor

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
SAFE = METHODS[:3]
LOAD = ("/workers/", "/api/v1/workers/", "/api/v1/metrics/")  # sums over the whole portal
_PASSING = re.compile(r'(token|key)" value="[\w-]+|\bnow\b|\w+\s(second|minute)s?(\sago)?')


def routes(patterns, before=""):
    for entry in patterns:
        route = before + str(entry.pattern).removeprefix("^")
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def is_call(address):
    return address.startswith("/api/v1/")


def ways(address, rules, read_only):
    """Each method, and for a page also the fragment that htmx would get. Tokens open no pages."""
    if is_call(address) or not read_only:
        yield from ((method, {}) for method in METHODS)
    if not is_call(address) and not read_only:
        yield from ((method, {"HX-Request": "true"}) for method in rules)


def outcome(reply, role):
    sent_to_sign_in = reply.headers.get("Location", "").startswith("/account/sign-in/?next=")
    if sent_to_sign_in or ("HX-Refresh" in reply.headers and role == "anonymous"):
        return 401
    if reply.status in (401, 403, 404, 405, 500):
        return reply.status
    return "let in"  # though an empty body may then be refused


def expected(rule, role):
    if role in rule.allowed:
        return "let in"
    return 401 if role == "anonymous" else 403 if role in rule.knowing else 404


def faults(reply, method, address, rules, role, read_only):
    got = outcome(reply, role)
    if read_only and method not in SAFE and not address.startswith(STORE_NOTHING):
        allowed = {403}
    elif method in rules:
        allowed = {expected(rules[method], role)}
    else:  # a page may answer it as it would a GET, but a call must refuse it
        as_get = "GET" in rules and (method in SAFE or not is_call(address))
        allowed = {401, 403, 404, 405, *([expected(rules["GET"], role)] if as_get else [])}
    if got not in allowed:
        yield f"gave {reply.status}, not {allowed}"
    may_write = method in rules and method != "GET" and got == "let in" and not read_only
    if reply.written and not may_write:
        yield f"wrote to {reply.written}"
    traced = reply.written & {"audit_event", "operations_operation"}
    if rules.get(method) == ADMINS and reply.written and not traced:
        yield "left no trace in the audit"
    if role in ("anonymous", "outsider", "admin") and world.PRIVATE in reply.text:
        yield "showed what is private"
    if "html" in reply.headers.get("Content-Type", "") and world.MARKUP in reply.text:
        yield "took text for markup"
    if "default-src 'self';" not in reply.headers.get("Content-Security-Policy", ""):
        yield "has no content security policy"


@pytest.fixture
def visitors(ids, owner, editor, viewer, outsider, admin):
    users = {"owner": owner, "editor": editor, "viewer": viewer}
    users |= {"outsider": outsider, "admin": admin, "anonymous": None}
    readers = {(role, True): Visitor(users[role], read_only=True) for role in ("owner", "admin")}
    return {(role, False): Visitor(user) for role, user in users.items()} | readers


def test_every_route_has_a_rule():
    any_id = defaultdict(lambda: 1, dict.fromkeys(["job", "rerun"], uuid.uuid4()))
    paths = (address.format_map(any_id).partition("?")[0] for address in stated_rules())
    covered = {resolve(path).route for path in paths}
    missing = set(routes(get_resolver().url_patterns)) - covered
    assert not missing, "State who may use these in rules.py:\n" + "\n".join(sorted(missing))


def test_everyone_gets_what_the_rules_say_and_no_more(visitors, ids):
    found = []
    for address, rules in stated_rules().items():
        for (role, read_only), visitor in visitors.items():
            for method, headers in ways(address, rules, read_only):
                reply = visitor.ask(method, address.format(**ids), **headers)
                found += [
                    f"{method} {address} {headers} as {role}{' (read-only)' * read_only} {fault}"
                    for fault in faults(reply, method, address, rules, role, read_only)
                ]
    assert not found, "\n".join(found)


def test_a_projects_work_changes_nothing_that_others_see(owner, outsider, admin, tmp_path, work):
    """Not a count, a search result or a line of the audit."""
    ids = world.shared_things(admin, tmp_path, work)
    shared = {
        "outsider": (Visitor(outsider), readable(USERS)),
        "admin": (Visitor(admin), readable(USERS, ADMINS)),
    }

    def seen():
        return {
            (role, address): _PASSING.sub("", visitor.ask("GET", address.format(**ids)).text)
            for role, (visitor, addresses) in shared.items()
            for address in addresses
            if ids.keys() >= set(re.findall(r"{(\w+)}", address))
        }

    before = seen()
    world.private_things(owner, work)
    changed = {place for place, text in seen().items() if text != before[place]}
    assert changed <= {("admin", address) for address in LOAD}
