"""The synonyms, concepts and blocked names that admins add to every release."""
