"""Running the whole portal on one machine, with private Postgres and Redis servers."""
