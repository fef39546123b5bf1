from typing import Any

from django.core.management.base import CommandParser

from portal.accounts.users import add_user, issue_token, sign_in_link
from portal.commands import PortalCommand


class Command(PortalCommand):
    help = "Add a user, or let in one who is locked out. Prints a sign-in link, then an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--admin", action="store_true", help="Let them manage users and dictionaries."
        )

    def handle(self, *args: Any, name: str, admin: bool, **options: Any) -> None:
        user = add_user(name, admin=admin)
        self.stdout.write(f"A sign-in link for {name}, which works once:\n{sign_in_link(user)}")
        self.stdout.write(f"An API token:\n{issue_token(user, 'From add_user')}")
