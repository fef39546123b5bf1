"""Adding, promoting, exchanging and deleting models."""

import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import msgspec
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.http import FileResponse
from django.utils.text import slugify

from annotator.formats.archives import members
from annotator.models import FILES, Model
from dictionaries.files import InputError
from portal.accounts.models import User
from portal.audit.models import record
from portal.jobs.models import Setup
from portal.operations import running
from portal.operations.models import Operation
from portal.queue import Queue, nudge
from portal.registry.models import StoredModel
from portal.releases.managing import lock_type


@transaction.atomic
def add_model(model: Model, name: str, user: User | None, *, shipped: bool = False) -> StoredModel:
    """The same files twice make one model."""
    card = model.card
    described = {"type": card.type, "role": card.role, "card": msgspec.to_builtins(card)}
    stored, new = StoredModel.objects.get_or_create(
        checksum=model.checksum, defaults=described | {"name": name[:100], "shipped": shipped}
    )
    if new:
        stored.store_files(model)
        record(user, "added", f"the model {stored}")
    return stored


@transaction.atomic
def adopt_shipped(model: Model) -> None:
    """A newly shipped model replaces an earlier shipped one, but not one that an admin promoted."""
    if not StoredModel.objects.filter(checksum=model.checksum).exists():
        card = model.card
        stored = add_model(model, f"Default {card.type} {card.role}", None, shipped=True)
        if not StoredModel.objects.filter(
            type=card.type, role=card.role, active=True, shipped=False
        ):
            promote(stored, None)


@transaction.atomic
def promote(model: StoredModel, user: User | None) -> None:
    """New jobs will pin this model. Those that exist keep theirs."""
    lock_type(model.type)
    model.refresh_from_db()
    if not model.active:
        StoredModel.objects.filter(type=model.type, role=model.role).update(active=False)
        model.active = True
        model.save(update_fields=["active"])
        record(user, "promoted", f"the model {model}")
        nudge("warm_up", Queue.INTERACTIVE)


@transaction.atomic
def delete_model(model: StoredModel, user: User) -> None:
    lock_type(model.type)
    model.refresh_from_db()
    setups = Setup.objects.filter(Q(recognizer=model) | Q(normalizer=model))
    in_use = Q(jobs__isnull=False) | Q(evaluations__isnull=False)
    if model.active or model.shipped or setups.filter(in_use).exists():
        raise InputError(f"{model} is active, built in, or used by results. It cannot be deleted.")
    record(user, "deleted", f"the model {model}")
    setups.delete()
    model.delete()
    transaction.on_commit(model.drop_files)


def download_model(model: StoredModel) -> FileResponse:
    packed = tempfile.TemporaryFile()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in FILES:
            with (
                default_storage.open(model.stored_name(name)) as file,
                archive.open(name, "w") as to,
            ):
                shutil.copyfileobj(file, to)
    packed.seek(0)
    return FileResponse(
        packed, as_attachment=True, filename=f"{slugify(model.name) or 'model'}.zip"
    )


def start_upload(user: User, file: Any, name: str) -> Operation:
    name = name or Path(file.name).stem
    return running.start(
        Operation.Kind.MODEL, f"Add the model {name}", user, {"name": name}, uploads=[file]
    )


def unpack_model(archive: Path, folder: Path) -> Model:
    """Only the three files are taken, and none is code: they are JSON and safetensors."""
    with archive.open("rb") as file:
        for path, content in members(file, archive.name):
            if path.name in FILES:
                (folder / path.name).write_bytes(content)
    if missing := [name for name in FILES if not (folder / name).exists()]:
        raise InputError(f"This is not a model's archive: it has no {missing[0]}.")
    return Model(folder)
