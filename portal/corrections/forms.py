from typing import Any

from django import forms

from annotator.evaluation.corpora import SPLITS
from portal.corrections.models import MAX_PLACE, Decision


class DecisionForm(forms.Form):
    """A button gives a `decision`, or a `choice` of a type and then its concepts."""

    position = forms.IntegerField(min_value=1, max_value=MAX_PLACE)
    type = forms.CharField(required=False)
    start = forms.IntegerField(min_value=0, max_value=MAX_PLACE, required=False)
    end = forms.IntegerField(min_value=0, max_value=MAX_PLACE, required=False)
    decision = forms.ChoiceField(choices=Decision.choices, required=False)
    choice = forms.CharField(required=False, max_length=1000)
    everywhere = forms.BooleanField(required=False)

    def arguments(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if choice := given.pop("choice", ""):
            given["type"], *given["concepts"] = choice.split("|")
        return {"decision": Decision.ADD if "end" in given else Decision.LINK} | given


class CorpusForm(forms.Form):
    name = forms.CharField(max_length=100)
    split = forms.ChoiceField(
        label="Use",
        choices=[("", "60% train, 20% dev, 20% test"), *((s, f"All are {s}") for s in SPLITS)],
        required=False,
    )
    shared = forms.BooleanField(
        label="Share with everyone on this portal",
        required=False,
        help_text="Else only this project's members can see it, and train or evaluate with it.",
    )
