"""Requests that leave nothing behind, and that report what they would have changed."""

import re
from contextlib import contextmanager
from http.cookies import SimpleCookie
from typing import NamedTuple

from django.db import connection, transaction
from django.test import Client

from portal.accounts.users import issue_token, use_token

_FORM = "application/x-www-form-urlencoded"
_WRITE = re.compile(r'\b(?:INSERT INTO|(?<!FOR )(?<!KEY )UPDATE|DELETE FROM) "?(\w+)')


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str
    written: set  # tables


@contextmanager
def undone():
    """Gives the tables that the block writes to, and then takes the writes back."""
    written = set()

    def note(execute, sql, *rest):
        written.update(_WRITE.findall(str(sql)))
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield written
        transaction.set_rollback(True)


class Visitor:
    """Opens pages with a session, and makes calls with a token."""

    def __init__(self, user=None, read_only=False):
        self.client, self.session, self.token = Client(raise_request_exception=False), {}, {}
        if user:
            token = issue_token(user, "test", read_only=read_only)
            use_token(token)  # the day's first use is recorded
            self.token = {"Authorization": f"Token {token}"}
        if user and not read_only:
            self.client.force_login(user)
            self.session = {"nomena_session": self.client.session.session_key}

    def ask(self, method, address, body="", **headers):
        self.client.cookies = SimpleCookie(self.session)
        headers |= self.token if address.startswith("/api/v1/") else {}
        with undone() as written:
            reply = self.client.generic(method, address, body, _FORM, headers=headers)
            text = reply.getvalue().decode(errors="replace")
        return Reply(reply.status_code, reply.headers, text, written)
