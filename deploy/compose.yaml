# Two replicas behind nginx. docs/deploying.md has the commands, and says which parts are tested.
name: youju

x-replica: &replica
  build: {context: .., dockerfile: deploy/Dockerfile}
  command: ["${YOUJU_VERB:-serve}", --host, 0.0.0.0, --port, "8321"]
  environment:
    YOUJU_TOKEN: ${YOUJU_TOKEN:?set it to a long random text, for agents}
    YOUJU_REVIEWER_TOKEN: ${YOUJU_REVIEWER_TOKEN:?set it to another, for people}
    YOUJU_STORE_URL: postgresql://youju:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/youju
    YOUJU_CACHE_URL: redis://:${REDIS_PASSWORD:?set it to random letters and digits}@redis/0
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  youju-1:
    <<: *replica
    volumes:
      - state-1:/data
      - models:/models
      - &config ./config.yaml:/data/config.yaml:ro
      - &knowledge ${YOUJU_KNOWLEDGE:-../examples/knowledge}:/data/knowledge:ro

  youju-2:
    <<: *replica
    volumes: ["state-2:/data", "models:/models", *config, *knowledge]

  nginx:
    image: nginx:stable-alpine
    entrypoint: [nginx, -p, /tmp, -c, /etc/nginx/youju.conf, -e, stderr, -g, "daemon off;"]
    user: nginx
    volumes: ["./nginx.conf:/etc/nginx/youju.conf:ro"]
    ports: ["127.0.0.1:${YOUJU_PORT:-8321}:8080"]
    # nginx looks up the replicas' addresses when it starts.
    depends_on:
      youju-1: {condition: service_healthy, restart: true}
      youju-2: {condition: service_healthy, restart: true}
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: youju
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes: ["ledger:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, since the server that sets up a new database answers on its socket and then stops.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, youju]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it to random letters and digits}
      - --save
      - ""
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - allkeys-lru
    restart: unless-stopped

volumes: {state-1: {}, state-2: {}, models: {}, ledger: {}}
