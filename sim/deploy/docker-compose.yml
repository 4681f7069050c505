# Two switches joined by two ISLs, and a collector, Prometheus and Grafana to watch them.
# From this folder: HICAIN_SOCKET_GROUP=$(id -g) docker compose up --build
# Each web UI prints its password, unless HICAIN_WEBUI_AUTH=USER:PASSWORD gives both a login.

x-switch: &switch
  build:
    context: ../..
    dockerfile: sim/deploy/Dockerfile
  # The daemon ends with status 0 after 40 days, which on-failure would take for the end.
  restart: always
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A member may give its sockets to the group without any capability.
  group_add: ["${HICAIN_SOCKET_GROUP:-0}"]
  depends_on: [otel-collector]

x-environment: &environment
  HICAIN_ISL_SOCK_DIR: /var/run/hicain-isl
  HICAIN_LOG_LEVEL: ${HICAIN_LOG_LEVEL:-info}
  HICAIN_OTEL_ENDPOINT: http://otel-collector:4318
  HICAIN_PORT_RATE: ${HICAIN_PORT_RATE:-1Gbps}
  HICAIN_SOCKET_GROUP: "${HICAIN_SOCKET_GROUP:-0}"
  HICAIN_WEBUI_AUTH: ${HICAIN_WEBUI_AUTH:-}
  HICAIN_WEBUI_NO_AUTH: ${HICAIN_WEBUI_NO_AUTH:-}
  OTEL_METRIC_EXPORT_INTERVAL: "5000"

services:
  switch-a:
    <<: *switch
    environment:
      <<: *environment
      HICAIN_SWITCH_ID: switch-a
    volumes:
      - /var/run/hicain-a:/var/run/hicain
      - isl-sockets:/var/run/hicain-isl
    ports: ["127.0.0.1:8080:8080"]

  switch-b:
    <<: *switch
    environment:
      <<: *environment
      HICAIN_SWITCH_ID: switch-b
    volumes:
      - /var/run/hicain-b:/var/run/hicain
      - isl-sockets:/var/run/hicain-isl
    ports: ["127.0.0.1:8081:8080"]

  otel-collector:
    image: otel/opentelemetry-collector:0.144.0
    restart: always
    volumes:
      - ./otel-collector-config.yaml:/etc/otelcol/config.yaml:ro
    ports: ["127.0.0.1:4318:4318"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: always
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus-data:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: always
    environment:
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/switches.json
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-hicain}
    volumes:
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  isl-sockets:
  prometheus-data:
