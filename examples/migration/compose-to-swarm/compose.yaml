version: "3.8"

x-common: &common
  image: nginx:1.27-alpine
  stop_grace_period: 2s
  healthcheck:
    test: ["CMD", "wget", "-qO/dev/null", "http://127.0.0.1/"]
    interval: 2s
    timeout: 30s
    start_period: 1m

services:
  web:
    <<: *common
    env_file: web.env
    environment:
      API_URL: http://shop:${API_PASSWORD}@api/
    ports:
      - target: 80
        mode: host
    depends_on: [api]
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 64M

  api:
    <<: *common
    environment:
      PASSWORD: ${API_PASSWORD}
    volumes:
      - data:/data

volumes:
  data:
