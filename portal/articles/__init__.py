"""PubMed's own text for each PMID."""
