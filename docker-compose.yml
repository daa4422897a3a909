# export TWIN_API_TOKEN=... TWIN_POSTGRES_PASSWORD=...
# docker compose up                   Postgres, and the API at http://127.0.0.1:8000
# docker compose --profile dask up    also Dask, for `twin sweep --dask tcp://127.0.0.1:8786`
name: cluster-twin

x-twin: &twin
  build: .
  init: true
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: twin
      POSTGRES_PASSWORD: ${TWIN_POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on its socket too early.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, twin]
      interval: 5s
      retries: 12

  api:
    <<: *twin
    command: [twin, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      TWIN_API_TOKEN: ${TWIN_API_TOKEN:?choose a token for the API}
      TWIN_DATABASE_URL: postgresql://twin@postgres:5432/twin
      # Apart from the URL, in which some characters would need escaping.
      PGPASSWORD: ${TWIN_POSTGRES_PASSWORD}
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 30s

  dask-scheduler:
    <<: *twin
    profiles: [dask]
    command: [dask, scheduler, --host, 0.0.0.0, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    # Whoever reaches this port can run code on the workers.
    ports:
      - 127.0.0.1:8786:8786

  dask-worker:
    <<: *twin
    profiles: [dask]
    command: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --no-dashboard]
    depends_on: [dask-scheduler]
    deploy: {replicas: 2}

volumes:
  postgres:
