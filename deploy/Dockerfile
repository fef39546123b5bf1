# Build from the repository's root. Debian 12's pg_dump matches the Postgres 15 of compose.yaml.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

# PyPI's torch, https://pypi.org/simple, is the CUDA build.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt /tmp/requirements.txt
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" "$(grep '^torch==' /tmp/requirements.txt)" \
    && pip install --no-cache-dir --requirement /tmp/requirements.txt

COPY . /tmp/nomena
RUN pip install --no-cache-dir --no-deps /tmp/nomena \
    && rm -rf /tmp/nomena \
    && useradd --create-home nomena \
    && install --directory --owner nomena --mode 700 /data/home /data/files

USER nomena
WORKDIR /data/home
ENTRYPOINT ["nomena"]
