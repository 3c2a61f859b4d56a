name: shop

x-logging: &logging
  driver: json-file
  options: { max-size: 10m }

services:
  web:
    image: nginx:${TAG:-1.27}
    container_name: front
    restart: unless-stopped
    logging: *logging
    env_file: [web.env, { path: absent.env, required: false }]
    environment:
      GREETING: "Grüß Gott, $${USER} %{x} {{ name }}"
      DATABASE_URL: postgres://shop:${DB_PASSWORD}@db/shop
      SLOT: "{{.Task.ID}}"
    ports:
      - 8080:80
      - 127.0.0.1:9000:9000
      - 7000-7002:7000-7002/udp
    volumes:
      - ./site:/site:ro
      - /cache
    configs:
      - source: site
        target: /etc/nginx/site.conf
    healthcheck:
      test: curl -fs http://localhost/up || exit 1
    depends_on:
      db: { condition: service_healthy }
      migrate: { condition: service_completed_successfully }
    oom_score_adj: 100
    blkio_config: { weight: 300 }
    x-team: front

  migrate:
    build: .
    command: sh -c 'migrate --password=${DB_PASSWORD} --to $${TARGET}'
    tty: true

  db:
    image: postgres:17
    shm_size: 128m
    environment:
      - POSTGRES_PASSWORD=${DB_PASSWORD}
      - REPLICATION_TOKEN=literal-hunter2
      - REGION
    secrets: [tls]
    volumes:
      - data:/var/lib/postgresql/data
    deploy:
      resources:
        limits: { cpus: "0.5", memory: 256M }
      placement:
        constraints: [node.labels.disk == ssd, node.role == worker]
        max_replicas_per_node: 1

  debug:
    image: busybox
    profiles: [debug]

volumes:
  data:

configs:
  site: { file: ./site.conf }

secrets:
  tls: { file: ./tls.txt }
