# A demo with security off, so every port is on loopback. `docker compose up`, then open
# http://localhost:5601/app/dashboards#/view/qclust-demo-docs-dashboard or http://localhost:9201/_qclust/
name: qclust

x-patience: &patience
  interval: 5s
  timeout: 10s
  retries: 60

services:
  elasticsearch:
    image: elasticsearch:${ELASTIC_VERSION:-9.5.2}
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      cluster.routing.allocation.disk.threshold_enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["data:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *patience
      test: curl -fs 'localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s'

  qclust:
    build: .
    environment:
      QCLUST_UPSTREAM: http://elasticsearch:9200
      QCLUST_WORKERS: "2"
    ports: ["127.0.0.1:9201:9201"]
    stop_grace_period: 35s # running requests get 30 s to finish
    depends_on:
      elasticsearch: {condition: service_healthy}

  demo-data:
    build:
      context: .
      args: {EXTRAS: "[demo]"}
    command: demo --load-only --upstream http://qclust:9201
    healthcheck: {disable: true}
    depends_on:
      qclust: {condition: service_healthy}

  kibana:
    image: &kibana kibana:${ELASTIC_VERSION:-9.5.2}
    environment:
      ELASTICSEARCH_HOSTS: http://qclust:9201
    ports: ["127.0.0.1:5601:5601"]
    healthcheck:
      <<: *patience
      test: curl -fs localhost:5601/api/status
    depends_on:
      qclust: {condition: service_healthy}

  dashboard:
    image: *kibana # for its curl
    volumes: ["./plugin/kibana/dashboard.ndjson:/dashboard.ndjson:ro"]
    entrypoint: [sh, -c]
    # A failed import is a 200 too, so the reply decides.
    command:
      - >-
        reply=$$(curl -sS --retry 10 -H 'kbn-xsrf: true' -F file=@/dashboard.ndjson
        'http://kibana:5601/api/saved_objects/_import?overwrite=true');
        echo "$$reply"; case "$$reply" in *'"success":true'*) ;; *) exit 1;; esac
    depends_on:
      kibana: {condition: service_healthy}
      demo-data: {condition: service_completed_successfully}

volumes:
  data:
