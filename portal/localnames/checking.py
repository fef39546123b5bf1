"""Checking the local names that an admin gives, and settling their ids."""

import re

from annotator.keys import name_key
from annotator.local_names import Action, LocalName
from dictionaries.files import InputError
from portal.localnames.models import StoredLocalName
from portal.releases.models import Release
from portal.releases.search import resolve, spellings_of_id

MAX_NAME = 200
_NEW_ID = re.compile(r"[A-Za-z]\w{0,19}:[\w.-]{1,30}", re.ASCII)


class Checker:
    def __init__(
        self, entity_type: str, current: dict[str, LocalName], given: list[tuple[int, LocalName]]
    ) -> None:
        # Concepts go first, so that a synonym may stand above its concept.
        self._given = sorted(
            given, key=lambda row: (row[1].action != Action.CONCEPT, not row[1].concept_id)
        )
        self._own = {n.concept_id: k for k, n in current.items() if n.action == Action.CONCEPT}
        self._own_ids = {key: id_ for id_, key in self._own.items()}
        typed = {id_ for _, name in given for id_ in spellings_of_id(name.concept_id)}
        self._known = resolve(Release.objects.filter(type=entity_type, active=True), typed)
        self._earlier = resolve(Release.objects.filter(type=entity_type), typed)
        used = StoredLocalName.objects.filter(concept_id__regex=r"^LOCAL:\d+$")
        ids = [*used.values_list("concept_id", flat=True), *typed]
        self._last_number = max(
            (int(i[6:]) for i in ids if re.fullmatch(r"LOCAL:\d{1,30}", i)), default=0
        )

    def checked(self) -> dict[str, LocalName]:
        names: dict[str, LocalName] = {}
        for row, typed in self._given:
            try:
                key = name_key(typed.name)
                name = self._checked(key, typed._replace(name=" ".join(typed.name.split())))
                if names.setdefault(key, name)[::2] != name[::2]:
                    raise InputError(f"“{name.name}” is listed twice, with different meanings.")
            except InputError as error:
                raise InputError(f"Row {row}: {error}" if row else str(error)) from None
        return names

    def _checked(self, key: str, name: LocalName) -> LocalName:
        if not key or len(name.name) > MAX_NAME:
            raise InputError(
                f"A name needs a letter or a digit, and at most {MAX_NAME} characters."
            )
        match name.action:
            case Action.BLOCK:
                return name._replace(concept_id="")
            case Action.CONCEPT:
                return name._replace(concept_id=self._new_id(key, name.concept_id))
            case Action.SYNONYM:
                return name._replace(concept_id=self._existing_id(name.concept_id))
        raise InputError(f"The action is synonym, concept or block, not “{name.action[:40]}”.")

    def _new_id(self, key: str, typed: str) -> str:
        if not (id_ := typed or self._own_ids.get(key)):
            self._last_number += 1  # a number is never used again, since old results may have it
            id_ = f"LOCAL:{self._last_number}"
        if not _NEW_ID.fullmatch(id_):
            raise InputError("A new concept's id looks like MESH:D000086382, or is left empty.")
        if self._own.get(id_, key) != key or (id_ in self._known and id_ not in self._own):
            raise InputError(f"{id_} is a concept already. Add the name as its synonym.")
        self._own[id_], self._own_ids[key] = key, id_
        return id_

    def _existing_id(self, typed: str) -> str:
        """An id that only an inactive release has is kept too: it waits for that release."""
        if typed.upper() in self._own or typed in self._own:
            return typed if typed in self._own else typed.upper()
        for known in (self._known, self._earlier):
            found = {known[id_].identifier: id_ for id_ in spellings_of_id(typed) if id_ in known}
            if len(found) > 1:
                raise InputError(f"{typed} may be {' or '.join(found.values())}. Give its prefix.")
            if found:
                return next(iter(found.values()))
        if not typed:
            raise InputError("A synonym needs its concept's id, such as MESH:D006073.")
        raise InputError(f"No release has the concept “{typed[:60]}”.")
