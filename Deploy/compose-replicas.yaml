# Three replicas that share PostgreSQL, behind nginx. Keep the password: the database takes it only at its first start.
#   export SEEDBED_TOKEN=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 32)
#   docker compose --file Deploy/compose-replicas.yaml up --build
services:
  seedbed:
    build: ..
    image: seedbed
    deploy:
      replicas: 3
    environment:
      SEEDBED_TOKEN: ${SEEDBED_TOKEN:?set it to 16 characters or more}
      SEEDBED_DATABASE_URL: postgresql://seedbed@postgres/seedbed
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it}
    depends_on:
      postgres:
        condition: service_healthy
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: seedbed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that initialises the database listens only on a Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, seedbed]
      interval: 2s
      retries: 30
    restart: unless-stopped

  proxy:
    image: nginx:stable
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx-replicas.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [seedbed]
    restart: unless-stopped

volumes:
  database:
