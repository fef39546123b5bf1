from collections.abc import Iterable

from django import forms

from annotator.documents import Document
from annotator.formats import pmids
from annotator.formats.records import BadRecord, Record, Reference, checked
from dictionaries.files import InputError
from portal.abbreviations.models import Table
from portal.jobs.submission import uploaded_records


class SubmissionForm(forms.Form):
    table = forms.ModelChoiceField(
        Table.objects.order_by("name"),
        required=False,
        empty_label="No abbreviation table",
        widget=forms.Select({"aria-label": "Abbreviation table"}),
    )

    def records(self) -> Iterable[Record]:
        raise NotImplementedError

    def job_name(self) -> str:
        return ""


class PmidsForm(SubmissionForm):
    pmids = forms.CharField(
        label="PMIDs",
        widget=forms.Textarea({"rows": 6, "placeholder": "23220749, 10030778\n27974599"}),
        error_messages={"required": "Paste at least one PMID."},
    )

    def records(self) -> Iterable[Record]:
        lines = self.cleaned_data["pmids"].splitlines()
        if not any(isinstance(record, Reference) for record in pmids.read(lines)):
            raise InputError("None of these is a PMID. A PMID is a number, such as 23220749.")
        return pmids.read(lines)


class TextForm(SubmissionForm):
    text = forms.CharField(
        label="Abstract",
        strip=False,
        widget=forms.Textarea({"rows": 6, "placeholder": "Garlic eased gout in…"}),
        error_messages={"required": "Paste some text."},
    )

    def records(self) -> Iterable[Record]:
        # Browsers send each line break of a text area as CR LF, whatever was pasted.
        record = checked(Document("1", self.cleaned_data["text"].replace("\r\n", "\n")))
        if isinstance(record, BadRecord):
            raise InputError(record.reason)
        return [record]


class FileForm(SubmissionForm):
    file = forms.FileField(error_messages={"required": "Choose a file."})

    def records(self) -> Iterable[Record]:
        return uploaded_records(self.cleaned_data["file"])

    def job_name(self) -> str:
        return str(self.cleaned_data["file"].name)


FORMS: dict[str, type[SubmissionForm]] = {"pmids": PmidsForm, "text": TextForm, "file": FileForm}
