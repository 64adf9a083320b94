# The origin, Redis and MySQL on one machine. In this folder: ./make-secrets, then docker compose up --detach --build
name: doorbuster

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

services:
  origin:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # It has the secrets, and DOORBUSTER_EDGE_URL, without which no checklist can ask the edge.
    env_file: origin.env
    environment:
      DOORBUSTER_DATABASE_URL: mysql://doorbuster:${MYSQL_PASSWORD:?run ./make-secrets first}@mysql:3306/doorbuster
      DOORBUSTER_REDIS_URL: redis://:${REDIS_PASSWORD:?run ./make-secrets first}@redis:6379
    # Neither listener speaks TLS. A tunnel or a proxy on this machine carries the edge's calls to the first.
    ports:
      - 127.0.0.1:8780:8780
      - 127.0.0.1:8781:8781
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_healthy
    networks: [default, stores]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    # It takes up to 10 s to finish the requests under way.
    stop_grace_period: 15s

  # Everything here is rebuilt from MySQL, so nothing is saved.
  redis:
    <<: *service
    image: redis:8.8
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --save
      - ""
      - --maxmemory
      - 1gb
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
    networks: [stores]

  mysql:
    <<: *service
    image: mysql:8.4
    command:
      - --innodb-flush-log-at-trx-commit=1
      - --sync-binlog=1
      - --innodb-buffer-pool-size=1G
      - --innodb-redo-log-capacity=512M
    environment:
      MYSQL_DATABASE: doorbuster
      MYSQL_USER: doorbuster
      MYSQL_PASSWORD: ${MYSQL_PASSWORD}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?run ./make-secrets first}
    # Over TCP, since the server that sets up a new volume listens on its socket alone.
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m
    volumes:
      - mysql:/var/lib/mysql
    networks: [stores]
    stop_grace_period: 2m

networks:
  stores:
    internal: true

volumes:
  mysql:
