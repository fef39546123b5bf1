"""What the portal's commands share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from dictionaries.files import InputError


class PortalCommand(BaseCommand):
    """It runs in this process, returns when it is done, and reports bad input in one line."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (InputError, OSError) as error:
            raise CommandError(error) from error
