"""`nomena worker`: workers for a portal that runs elsewhere."""

import os

from django.core.files.storage import default_storage
from django.db import connections

from annotator.models import FILES
from dictionaries.files import InputError
from nomena.launcher import supervising
from nomena.launcher.management import connect
from nomena.launcher.servers import SHARED_SETTINGS, shared, start_servers
from nomena.launcher.upgrading import pending_migrations
from nomena.launcher.workers import Worker
from portal.home import Home


def run_workers(home: Home, workers: list[Worker]) -> None:
    if missing := [name for name in SHARED_SETTINGS if not os.environ.get(name)]:
        raise InputError(
            f"Set {', '.join(missing)}. A worker needs the portal's database, its broker and its "
            "folder of files."
        )
    with supervising.until_interrupted() as stack:
        connect(servers := stack.enter_context(start_servers(home)))
        stack.callback(connections.close_all)
        _check_portal()
        stack.enter_context(shared(home, servers))
        children = [supervising.worker_process(home, worker) for worker in workers]
        supervising.start_together(stack, children)
        names = ", ".join(f"{worker.name} on {worker.device}" for worker in workers)
        print(f"Joined the portal with {names}.\nCtrl-C stops them.", flush=True)
        supervising.keep_running(children)


def _check_portal() -> None:
    from portal.registry.models import StoredModel  # it needs Django to be set up

    if pending_migrations() or not StoredModel.objects.exists():
        raise InputError(
            "The database is not set up for this release of Nomena. Start the portal first, "
            "with the same release."
        )
    for model in StoredModel.objects.filter(active=True):
        if not all(default_storage.exists(model.stored_name(name)) for name in FILES):
            raise InputError(
                f"NOMENA_FILES is {os.environ['NOMENA_FILES']}, which lacks the model {model}. "
                "It must be the portal's own folder of files, shared with this machine."
            )
