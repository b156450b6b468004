# COTERIE_API_KEYS=me:SECRET docker compose up --build --scale worker=2
name: coterie

x-coterie: &coterie
  build: .
  restart: unless-stopped
  init: true
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *coterie
    command: [coterie, api, --host, 0.0.0.0, --port, "8000"]
    environment:
      COTERIE_REDIS_URL: redis://redis:6379
      COTERIE_API_KEYS: ${COTERIE_API_KEYS:?Set COTERIE_API_KEYS, for example to me:SECRET}
      COTERIE_WEBHOOK_SECRET: ${COTERIE_WEBHOOK_SECRET:-}
      COTERIE_WEBHOOK_ALLOW: ${COTERIE_WEBHOOK_ALLOW:-}
    ports:
      - "8000:8000"

  worker:
    <<: *coterie
    command: [coterie, worker, --concurrency, "2"]
    environment:
      COTERIE_REDIS_URL: redis://redis:6379
    healthcheck:
      disable: true # a worker serves no HTTP; the API's /readyz says whether one is alive

  redis:
    image: redis:7.4
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory
      - ${COTERIE_REDIS_MAX_MEMORY:-12gb}
      - --maxmemory-policy
      - noeviction
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 150

volumes:
  redis:
