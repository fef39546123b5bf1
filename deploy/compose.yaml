# docs/deployment.md explains this file. Its passwords and other settings come from .env beside it.
name: nomena

x-nomena: &nomena
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATABASE_URL: postgres://nomena:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/nomena
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    NOMENA_HOME: /data/home
    NOMENA_FILES: /data/files
    NOMENA_LOGS: stderr
  volumes:
    - files:/data/files
  depends_on:
    web: {condition: service_healthy}

services:
  web:
    <<: *nomena
    command: up --host 0.0.0.0 --port 8000 --no-workers
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - home:/data/home
      - files:/data/files
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    # Any reply will do: /healthz says 200 only once the workers run, and they wait for this.
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1:8000"); c.request("GET", "/healthz"); c.getresponse()
      interval: 10s
      start_period: 30m

  worker:
    <<: *nomena
    command: worker --device cpu

  gpu-worker:
    <<: *nomena
    profiles: [gpu]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        TORCH_INDEX: https://pypi.org/simple
    command: worker --device cuda --queues bulk,training
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: postgres -c max_connections=300
    shm_size: 256mb
    environment:
      POSTGRES_USER: nomena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username nomena
      interval: 5s
      start_period: 5m

  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save "" --requirepass ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s

volumes:
  files:
  home:
  postgres:
