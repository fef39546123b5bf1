from dictionaries.differences import differences
from dictionaries.vocabulary import Concept, Vocabulary


def compared(old, new):
    found = differences(*(Vocabulary("medic", "", None, concepts) for concepts in (old, new)))
    return [(d.kind, d.old and d.old.id, d.new and d.new.id, d.name) for d in found]


def test_each_kind_of_difference():
    old = [
        Concept("1", "Gone"),
        Concept("2", "Merged", ("Follows the merge",)),
        Concept("3", "Old name", ("Wanderer", "Dropped")),
        Concept("4", "Steady"),
    ]
    new = [
        Concept("3", "New name"),
        Concept("4", "Steady", ("Merged", "Follows the merge"), alternative_ids=("2",)),
        Concept("5", "Fresh", ("WANDERER",)),
    ]
    assert compared(old, new) == [
        ("added", None, "5", ""),
        ("removed", "1", None, ""),
        ("merged", "2", "4", ""),
        ("renamed", "3", "3", ""),
        ("moved", "3", "5", "Wanderer"),
    ]


def test_a_name_that_another_concept_comes_to_share_has_not_moved():
    old = [Concept("1", "Cold"), Concept("2", "Chill")]
    assert compared(old, [old[0], Concept("2", "Chill", ("Cold",))]) == []
