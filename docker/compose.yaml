# OpenSearch, the server and a watcher on one machine: docker compose -f docker/compose.yaml up --detach
name: catalogist

x-catalogist: &catalogist
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    CATALOGIST_URL: http://opensearch:9200
  volumes:
    - home:/var/lib/catalogist
  depends_on:
    opensearch:
      condition: service_healthy
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # It has no password, so it publishes no port: only the other two services reach it.
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms${CATALOGIST_HEAP:-2g} -Xmx${CATALOGIST_HEAP:-2g}
      # The defaults are percentages, which block every write on a large disk that is mostly full.
      cluster.routing.allocation.disk.watermark.low: 3gb
      cluster.routing.allocation.disk.watermark.high: 2gb
      cluster.routing.allocation.disk.watermark.flood_stage: 1gb
    ulimits:
      nofile: 65536
    volumes:
      - data:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=2s"]
      interval: 5s
      retries: 60
    restart: unless-stopped

  server:
    <<: *catalogist
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - "127.0.0.1:${CATALOGIST_PORT:-8000}:8000"

  # It ends, and is started again, until the library has been made.
  watcher:
    <<: *catalogist
    command: [watch, "${CATALOGIST_LIBRARY:-demo}"]

volumes:
  data:
  home:
