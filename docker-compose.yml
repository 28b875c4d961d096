# Each service in a container of its own, sharing only PostgreSQL, Valkey and the file store.
# The secrets come from .env, which docs/deploying.md shows how to write.
name: datapool

x-datapool: &datapool
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATAPOOL_SECRET_KEY: ${DATAPOOL_SECRET_KEY:?set it in .env}
    DATAPOOL_DATABASE_URL: postgresql://datapool:${POSTGRES_PASSWORD:?set it in .env}@postgres/datapool
    DATAPOOL_REDIS_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@valkey
    DATAPOOL_STORE_FOLDER: ${DATAPOOL_STORE_FOLDER-/srv/datapool}
    DATAPOOL_PUBLIC_URL: ${DATAPOOL_PUBLIC_URL:-http://127.0.0.1:8000}
    DATAPOOL_SMTP_URL: ${DATAPOOL_SMTP_URL:-smtp://mail:1025}
    DATAPOOL_FTP_PASSIVE_PORTS: 30000-30019
    DATAPOOL_FTP_PUBLIC_ADDRESS: ${DATAPOOL_FTP_PUBLIC_ADDRESS:-127.0.0.1}
    DATAPOOL_GRACE_SECONDS: 25
  volumes: [files:/srv/datapool]
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_healthy}
    bucket: {condition: service_completed_successfully, required: false}

x-health: &health
  interval: 10s
  start_period: 2m

services:
  web:
    <<: *datapool
    command: web
    healthcheck: {<<: *health, test: [CMD, datapool, health, web]}
    ports: ["127.0.0.1:8000:8000"]

  drop:
    <<: *datapool
    command: drop
    healthcheck: {<<: *health, test: [CMD, datapool, health, drop]}
    ports:
      - ${DROP_ADDRESS:-127.0.0.1}:8121:8121
      - ${DROP_ADDRESS:-127.0.0.1}:8222:8222
      - ${DROP_ADDRESS:-127.0.0.1}:30000-30019:30000-30019

  worker:
    <<: *datapool
    command: worker
    healthcheck: {<<: *health, test: [CMD, datapool, health, worker]}
    deploy: {replicas: 2}

  scheduler:
    <<: *datapool
    command: scheduler
    healthcheck: {<<: *health, test: [CMD, datapool, health, scheduler]}

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: >-
      postgres -c max_connections=300 -c shared_buffers=512MB -c work_mem=64MB -c temp_buffers=64MB
      -c maintenance_work_mem=256MB -c max_wal_size=4GB -c random_page_cost=1.1 -c jit=off
    shm_size: 1gb
    environment:
      POSTGRES_USER: datapool
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql]
    # Over TCP: the server that sets a new database up listens only on its socket.
    healthcheck: {<<: *health, test: [CMD, pg_isready, --host=127.0.0.1, --username=datapool]}

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?set it in .env}
    healthcheck: {<<: *health, test: [CMD-SHELL, valkey-cli ping | grep PONG]}

  # For trying a bucket. It answers before a file is on disk, so a power cut can lose the latest.
  s3:
    profiles: [s3]
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    stop_grace_period: 1m
    # Only its S3 server asks for keys, so the rest listens on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -master.peers=none -master.telemetry=false -master.volumePreallocate=false
      -master.volumeSizeLimitMB=1024 -volume.max=0 -volume.preStopSeconds=1
    environment:
      AWS_ACCESS_KEY_ID: datapool
      AWS_SECRET_ACCESS_KEY: ${DATAPOOL_S3_SECRET_KEY:?set it in .env}
    volumes: [s3:/data]
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]}

  bucket:
    profiles: [s3]
    image: *seaweedfs
    network_mode: service:s3
    depends_on:
      s3: {condition: service_healthy}
    entrypoint: [sh, -c, "echo s3.bucket.create -name datapool | weed shell -master=127.0.0.1:9333"]

  # Catches all mail, until DATAPOOL_SMTP_URL names a real server. The image has its own health check.
  mail:
    image: axllent/mailpit:v1.29
    restart: unless-stopped
    command: --database=/data/mail.db --disable-version-check --smtp-disable-rdns
    volumes: [mail:/data]
    ports: ["127.0.0.1:8025:8025"]

volumes:
  postgres:
  files:
  s3:
  mail:
