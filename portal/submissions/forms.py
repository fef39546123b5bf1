import io
import secrets
from typing import Any, cast

from django import forms

from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from annotator.eutils import MAX_QUERY
from annotator.formats.name_lists import NameList, read_names
from annotator.formats.readers import read_pasted
from annotator.formats.records import BadRecord, checked
from annotator.models import ROLES
from dictionaries.files import InputError
from portal.abbreviations.models import Table
from portal.accounts.models import Project, Role, User
from portal.jobs.setups import Choices
from portal.pages import FilesField, errors_on
from portal.registry.models import StoredModel
from portal.releases.models import Release
from portal.submissions.submitting import Submission

_MISSING = {
    "query": "Type what to search for.",
    "pmids": "Paste at least one PMID.",
    "file": "Choose a file.",
    "text": "Paste some text.",
}
_TYPES = [(name, f"{name.capitalize()}s") for name in ENTITY_TYPES]


def _area(rows: int, placeholder: str, **attributes: str) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder, **attributes})


def _check(kind: str, value: Any) -> None:
    if not value:
        raise InputError(_MISSING[kind])
    if kind == "text" and isinstance(record := checked(Document("1", value)), BadRecord):
        raise InputError(record.reason)
    if kind == "pmids" and all(isinstance(record, BadRecord) for record in read_pasted(value)):
        raise InputError("None of these is a PMID. A PMID is a number, such as 23220749.")


class SubmissionForm(forms.Form):
    """Four kinds of input under one set of options. `kind` is the button that was pressed."""

    kind = forms.CharField(required=False)
    key = forms.CharField(required=False, initial=secrets.token_urlsafe, widget=forms.HiddenInput)

    query = forms.CharField(
        required=False,
        max_length=MAX_QUERY,
        widget=forms.SearchInput({"placeholder": '"plants, medicinal"[mh] AND diabetes'}),
    )
    pmids = forms.CharField(required=False, widget=_area(4, "23220749, 10030778\n27974599"))
    file = FilesField(required=False)
    text = forms.CharField(required=False, strip=False, widget=_area(4, "Garlic eased gout in…"))

    name = forms.CharField(label="Job name", required=False, max_length=200)
    project = forms.ModelChoiceField(Project.objects.none(), required=False)
    types = forms.MultipleChoiceField(
        label="Find",
        choices=_TYPES,
        initial=list(ENTITY_TYPES),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    table = forms.ModelChoiceField(
        Table.objects.order_by("name"),
        label="Abbreviation table",
        required=False,
        empty_label="None",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        project = cast(Any, self.fields["project"])
        project.queryset = user.projects_as(Role.EDITOR)
        project.initial = user.projects_as(Role.OWNER).first()
        project.empty_label = None if project.initial else "A new one of my own"
        releases = list(Release.objects.order_by("-imported"))
        models = list(StoredModel.objects.order_by("-added").defer("card"))
        for type_ in ENTITY_TYPES:
            self._offer(type_, "dictionary", [r for r in releases if r.type == type_])
            for role in ROLES:
                self._offer(type_, role, [m for m in models if (m.type, m.role) == (type_, role)])

    def _offer(self, type_: str, part: str, options: list[Release] | list[StoredModel]) -> None:
        """The active one comes first, and stands for whichever is active."""
        active = [("", f"{option}, active") for option in options if option.active]
        self.fields[f"{type_}_{part}"] = forms.TypedChoiceField(
            label=f"{type_.capitalize()} {part}",
            choices=active + [(option.pk, str(option)) for option in options if not option.active],
            coerce=int,
            required=False,
        )

    def job_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "project", "table", "types")]

    def setup_fields(self) -> list[forms.BoundField]:
        return [field for field in self if isinstance(field.field, forms.TypedChoiceField)]

    def has_options(self) -> bool:
        """Whether any differs from its default, or is wrong."""
        shown = (*(field.name for field in self.setup_fields()), "name", "types", "table")
        return self.is_bound and any(name in self.changed_data for name in shown)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        given["file"] = list(filter(None, given.get("file", ())))
        kind = given["kind"] if given.get("kind") in _MISSING else "query"
        # With one box filled in, it does not matter which button was pressed.
        filled = [name for name in _MISSING if given.get(name) or name in self.errors]
        kind = given["kind"] = filled[0] if len(filled) == 1 else kind
        if kind not in self.errors:
            with errors_on(self, kind):
                _check(kind, given[kind])
        if given.get("key") and given.get("types") == []:  # only the page sends a key
            self.add_error("types", "Choose at least one.")
        return given

    def submission(self) -> Submission:
        given = self.cleaned_data
        inputs = {
            "query": {"query": given["query"]},
            "pmids": {"pasted": given["pmids"]},
            "file": {"files": given["file"]},
            # Browsers send each line break of a text area as CR LF, whatever was pasted.
            "text": {"text": given["text"].replace("\r\n", "\n")},
        }
        types = given["types"]
        choices = Choices(
            types=types,
            releases=[id_ for t in types if (id_ := given[f"{t}_dictionary"])],
            models=[id_ for t in types for role in ROLES if (id_ := given[f"{t}_{role}"])],
        )
        options = {name: given[name] for name in ("name", "project", "table")}
        return Submission(choices=choices, **options, **inputs[given["kind"]])


class NamesForm(forms.Form):
    names = forms.CharField(
        required=False,
        strip=False,
        widget=_area(8, "Allium sativum\nginger\nhigh blood pressure", wrap="off"),
        help_text="One a line, or columns copied from a spreadsheet.",
    )
    file = forms.FileField(label="Or a file", required=False, help_text="Excel, CSV, TSV or text.")
    column = forms.CharField(
        required=False, max_length=200, help_text="Its heading or number, if there are several."
    )
    types = forms.MultipleChoiceField(
        label="They are",
        choices=_TYPES,
        initial=list(ENTITY_TYPES),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and not given["file"] and not given["names"].strip():
            self.add_error("names", "Paste some names, or choose a file.")
        return given

    def name_list(self) -> NameList:
        given = self.cleaned_data
        upload = given["file"]
        file, name = (
            (upload.file, upload.name) if upload else (io.BytesIO(given["names"].encode()), "")
        )
        return read_names(file, name, given["types"], given["column"])
