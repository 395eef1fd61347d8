# One broker and a small Flink cluster, to try Laggard on one machine. From the project's root:
#   ./mvnw -DskipTests package && docker compose -f deploy/docker/compose.yaml up --build
name: laggard

x-flink: &flink
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  environment:
    KAFKA_BOOTSTRAP_SERVERS: kafka:19092
    LAGGARD_METRICS_HOST: 0.0.0.0
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 2
      taskmanager.jvm-exit-on-oom: true
      parallelism.default: 2
      execution.checkpointing.dir: file:///opt/flink/state/checkpoints
      execution.checkpointing.savepoint-dir: file:///opt/flink/state/savepoints
  volumes:
    - flink-state:/opt/flink/state
  restart: unless-stopped

services:
  kafka:
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka-data:/var/lib/kafka/data
    ports:
      - 127.0.0.1:9092:9092
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:9092", --list]
      interval: 10s
      retries: 12
    restart: unless-stopped

  topics:
    image: apache/kafka:4.2.0
    entrypoint: [sh, -ec]
    command:
      - |
        create() { /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --create --if-not-exists "$$@"; }
        create --topic laggard-telemetry --partitions 4 --config message.timestamp.type=LogAppendTime --config retention.ms=86400000
        create --topic laggard-entries
        create --topic laggard-dead-letters
    depends_on:
      kafka:
        condition: service_healthy

  jobmanager:
    <<: *flink
    command: [standalone-job, --job-classname, dev.laggard.job.Main, /opt/flink/jobs/kafka.yaml]
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      topics:
        condition: service_completed_successfully

  taskmanager:
    <<: *flink
    command: [taskmanager]
    ports:
      - 127.0.0.1:9477:9477
    depends_on:
      - jobmanager

volumes:
  kafka-data:
  flink-state:
