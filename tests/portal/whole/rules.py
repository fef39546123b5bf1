"""Who may do what. Every route needs a line here, as does each method that changes something."""

from typing import NamedTuple


class Rule(NamedTuple):
    """Others are sent to sign in, or else get 403 if they know of the thing and 404 if not."""

    allowed: frozenset
    knowing: frozenset


_MEMBERS = frozenset({"viewer", "editor", "owner"})
_USERS = _MEMBERS | {"outsider", "admin"}
ANYONE = Rule(_USERS | {"anonymous"}, _USERS)
USERS = Rule(_USERS, _USERS)
ADMINS = Rule(frozenset({"admin"}), _USERS)
MEMBERS = Rule(_MEMBERS, _MEMBERS)
EDITORS = Rule(_MEMBERS - {"viewer"}, _MEMBERS)
OWNERS = Rule(frozenset({"owner"}), _MEMBERS)
OWNERS_AND_THE_VIEWER = Rule(_MEMBERS - {"editor"}, _MEMBERS)
ADMINS_OF_THE_PROJECT = Rule(frozenset(), _USERS - {"admin"})  # ours is not a member
ITS_HOLDER = Rule(frozenset({"owner"}), frozenset())

# The only calls but GET that a read-only token may make.
STORE_NOTHING = ("/api/v1/annotate/", "/api/v1/normalize/", "/api/v1/pubmed/")

_LINES = {
    ANYONE: """
        GET /healthz
        GET /api/v1/schema/
        GET,POST /account/sign-in/
        GET /account/sign-in/{owner}/stale/
        GET,POST /account/password/forgotten/
        GET,POST /account/password/MQ/stale/
        GET,POST /join/{secret}/
    """,
    USERS: """
        GET,POST /
        GET,POST /?project={project}
        POST /example/
        POST /pmids/
        GET,POST /names/
        GET /jobs/
        GET /jobs/?project={project}
        GET,POST /projects/
        GET /account/
        POST /account/sign-out/
        POST /account/password/
        POST /account/email/
        POST /account/tokens/
        GET /api/docs/
        GET /dictionaries/
        GET /dictionaries/{release}/
        GET /dictionaries/{release}/?q=b
        GET /dictionaries/{release}/concepts/MESH:D999999/
        GET /dictionaries/local/disease/?history
        GET /dictionaries/local/disease/export/
        GET /corpora/
        GET /corpora/{corpus}/
        GET /corpora/{corpus}/documents/
        GET /corpora/unlabeled/
        GET /abbreviations/
        GET /abbreviations/{table}/
        GET /abbreviations/{table}/export/csv/
        GET /models/
        GET /models/{model}/
        GET /evaluations/
        GET /evaluations/dashboard/?run={evaluation}
        GET /evaluations/dashboard/?run={evaluation}&run={own_evaluation}
        GET /evaluations/{evaluation}/mistakes/?kind=spurious
        GET /evaluations/{evaluation}/mistakes/{mistake}/

        POST /api/v1/annotate/
        POST /api/v1/normalize/
        POST /api/v1/normalize/export/csv/
        POST /api/v1/pubmed/count/
        POST /api/v1/pubmed/pmids/
        GET,POST /api/v1/jobs/
        GET,POST /api/v1/jobs/?project={project}
        GET,POST /api/v1/projects/
        POST /api/v1/projects/join/
        GET,POST /api/v1/tokens/
        GET /api/v1/users/me/
        POST /api/v1/users/me/password/
        GET /api/v1/releases/
        GET /api/v1/releases/{release}/
        GET /api/v1/releases/{release}/concepts/
        GET /api/v1/releases/{release}/concepts/MESH:C/
        GET /api/v1/releases/{release}/concepts/MESH:C/children/
        GET /api/v1/local-names/
        GET /api/v1/local-names/{name}/
        GET /api/v1/corpora/
        GET /api/v1/corpora/{corpus}/
        GET /api/v1/corpora/{corpus}/documents/
        GET /api/v1/corpora/{corpus}/report/
        GET /api/v1/collections/
        GET /api/v1/collections/{collection}/
        GET /api/v1/abbreviation-tables/
        GET /api/v1/abbreviation-tables/{table}/
        GET /api/v1/abbreviation-tables/{table}/export/csv/
        GET /api/v1/abbreviation-tables/{table}/entries/
        GET /api/v1/abbreviation-tables/{table}/entries/{entry}/
        GET /api/v1/models/
        GET /api/v1/models/{model}/
        GET /api/v1/evaluations/
        GET /api/v1/evaluations/{evaluation}/
        GET /api/v1/evaluations/{evaluation}/mistakes/
    """,
    ITS_HOLDER: """
        POST /account/tokens/{token}/revoke/
        DELETE /api/v1/tokens/{token}/
    """,
    MEMBERS: """
        GET /projects/{project}/
        GET /jobs/{job}/
        GET /jobs/{job}/progress/
        GET /jobs/{rerun}/changes/
        GET /jobs/{job}/export/jsonl/
        GET /jobs/{job}/documents/1/
        GET /jobs/{job}/documents/1/disease/13/
        GET /jobs/{job}/alike/{like}/
        GET /jobs/{job}/overview/
        GET /jobs/{job}/overview/export/csv/
        GET /jobs/{job}/suggestions/?find=g
        GET /jobs/{job}/concepts/NCBITaxon:4682/
        GET /jobs/{job}/map/
        GET /jobs/{job}/map/evidence/?plant=NCBITaxon:4682&disease=MESH:D006073
        GET /jobs/{job}/map/export/csv/
        GET /jobs/{job}/search/?q=g
        GET /jobs/{job}/review/
        GET /jobs/{job}/corrections/
        GET /corpora/{own_corpus}/
        GET /corpora/{own_corpus}/documents/
        GET /evaluations/{own_evaluation}/mistakes/
        GET /evaluations/{own_evaluation}/mistakes/{own_mistake}/

        GET /api/v1/projects/{project}/
        GET /api/v1/projects/{project}/members/
        GET /api/v1/jobs/{job}/
        GET /api/v1/jobs/{rerun}/changes/
        GET /api/v1/jobs/{job}/documents/
        GET /api/v1/jobs/{job}/export/jsonl/
        GET /api/v1/jobs/{job}/concepts/
        GET /api/v1/jobs/{job}/concepts/NCBITaxon:4682/
        GET /api/v1/jobs/{job}/concepts/export/csv/
        GET /api/v1/jobs/{job}/pairs/
        GET /api/v1/jobs/{job}/pairs/export/csv/
        GET /api/v1/jobs/{job}/evidence/?plant=NCBITaxon:4682&disease=MESH:D006073
        GET /api/v1/jobs/{job}/queue/
        GET /api/v1/jobs/{job}/corrections/
        GET /api/v1/corpora/{own_corpus}/
        GET /api/v1/corpora/{own_corpus}/documents/
        GET /api/v1/corpora/{own_corpus}/report/
        GET /api/v1/evaluations/{own_evaluation}/
        GET /api/v1/evaluations/{own_evaluation}/mistakes/
    """,
    EDITORS: """
        POST /jobs/{job}/retry/
        POST /jobs/{job}/rerun/
        POST /jobs/{job}/cancel/
        POST /jobs/{job}/rename/
        POST /jobs/{job}/delete/
        GET /jobs/{job}/documents/1/add/?start=7&end=12
        POST /jobs/{job}/corrections/new/
        POST /jobs/{job}/corrections/{correction}/undo/
        POST /jobs/{job}/corpus/
        POST /corpora/{own_corpus}/delete/

        PATCH,DELETE /api/v1/jobs/{job}/
        POST /api/v1/jobs/{job}/cancel/
        POST /api/v1/jobs/{job}/corrections/
        POST /api/v1/jobs/{job}/corrections/{correction}/undo/
        POST /api/v1/jobs/{job}/corpus/
        DELETE /api/v1/corpora/{own_corpus}/
        POST /api/v1/jobs/{job}/retry/
        POST /api/v1/jobs/{job}/rerun/
    """,
    OWNERS: """
        POST /projects/{project}/rename/
        POST /projects/{project}/delete/
        POST /projects/{project}/members/{viewer}/role/
        POST /projects/{project}/members/{owner}/remove/
        POST /projects/{project}/invitations/
        POST /projects/{project}/invitations/{invitation}/withdraw/

        PATCH,DELETE /api/v1/projects/{project}/
        PUT,DELETE /api/v1/projects/{project}/members/{owner}/
        PUT /api/v1/projects/{project}/members/{viewer}/
        GET,POST /api/v1/projects/{project}/invitations/
        DELETE /api/v1/projects/{project}/invitations/{invitation}/
    """,
    OWNERS_AND_THE_VIEWER: """
        POST /projects/{project}/members/{viewer}/remove/
        DELETE /api/v1/projects/{project}/members/{viewer}/
    """,
    ADMINS_OF_THE_PROJECT: """
        POST /evaluations/{own_evaluation}/delete/
        DELETE /api/v1/evaluations/{own_evaluation}/
    """,
    ADMINS: """
        GET /audit/
        GET /workers/
        GET /operations/{operation}/
        GET /operations/{own_operation}/
        GET,POST /users/
        GET,POST /users/{viewer}/
        POST /users/{viewer}/password-link/
        GET,POST /dictionaries/import/medic/
        GET,POST /dictionaries/{release}/preview/
        POST /dictionaries/{release}/activate/
        POST /dictionaries/{release}/delete/
        POST /dictionaries/local/disease/add/
        POST /dictionaries/local/disease/import/
        POST /dictionaries/local/disease/{name}/remove/
        POST /corpora/import/
        POST /corpora/{corpus}/delete/
        POST /corpora/unlabeled/import/
        POST /corpora/unlabeled/{collection}/delete/
        POST /abbreviations/import/
        GET,POST /abbreviations/{table}/entries/new/
        GET,POST /abbreviations/{table}/entries/{entry}/
        POST /abbreviations/{table}/delete/
        POST /models/upload/
        GET /models/{model}/download/
        POST /models/{model}/promote/
        POST /models/{model}/delete/
        GET,POST /models/training/new/
        GET /models/training/{training}/
        POST /models/training/{training}/cancel/
        GET,POST /evaluations/new/
        POST /evaluations/{evaluation}/delete/

        GET /api/v1/audit/
        GET /api/v1/workers/
        GET /api/v1/metrics/
        GET,POST /api/v1/users/
        GET,PATCH /api/v1/users/{viewer}/
        POST /api/v1/users/{viewer}/password-link/
        GET /api/v1/operations/
        GET /api/v1/operations/{operation}/
        GET /api/v1/operations/{training}/curve/
        POST /api/v1/operations/{training}/cancel/
        POST /api/v1/releases/
        DELETE /api/v1/releases/{release}/
        POST /api/v1/releases/{release}/activate/
        GET,POST /api/v1/releases/{release}/preview/
        GET /api/v1/releases/{release}/differences/
        GET /api/v1/releases/{release}/impact/
        POST /api/v1/local-names/
        DELETE /api/v1/local-names/{name}/
        POST /api/v1/corpora/
        DELETE /api/v1/corpora/{corpus}/
        POST /api/v1/collections/
        DELETE /api/v1/collections/{collection}/
        POST /api/v1/abbreviation-tables/
        DELETE /api/v1/abbreviation-tables/{table}/
        POST /api/v1/abbreviation-tables/{table}/entries/
        PUT,DELETE /api/v1/abbreviation-tables/{table}/entries/{entry}/
        POST /api/v1/models/
        POST /api/v1/models/train/
        DELETE /api/v1/models/{model}/
        GET /api/v1/models/{model}/download/
        POST /api/v1/models/{model}/promote/
        POST /api/v1/evaluations/
        DELETE /api/v1/evaluations/{evaluation}/
    """,
}


def stated_rules():
    """For each address, the rule of each method that has one."""
    rules = {}
    for rule, lines in _LINES.items():
        for methods, address in map(str.split, filter(str.strip, lines.splitlines())):
            rules.setdefault(address, {}).update(dict.fromkeys(methods.split(","), rule))
    return rules


def readable(*by):
    """The addresses that GET opens under one of these rules."""
    return [address for address, rules in stated_rules().items() if rules.get("GET") in by]
