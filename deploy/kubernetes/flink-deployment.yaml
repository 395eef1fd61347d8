# Laggard under the Flink Kubernetes operator, 1.15 or later. Set the image, the bucket and the brokers, then:
#   kubectl create configmap laggard-job --from-file=job.yaml=jobs/kafka.yaml
#   kubectl apply -f deploy/kubernetes/flink-deployment.yaml
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: laggard
spec:
  # Built from deploy/docker/Dockerfile.
  image: registry.example.com/laggard:0.1.0
  flinkVersion: v2_2
  # The operator's chart creates this account. It also needs to read and write the bucket.
  serviceAccount: flink
  flinkConfiguration:
    execution.checkpointing.dir: gs://example-bucket/laggard/checkpoints
    execution.checkpointing.savepoint-dir: gs://example-bucket/laggard/savepoints
    execution.checkpointing.interval: 10s
    high-availability.type: kubernetes
    high-availability.storageDir: gs://example-bucket/laggard/ha
    taskmanager.numberOfTaskSlots: "2"
    # State is on the heap, so Flink's managed memory would lie unused.
    taskmanager.memory.managed.size: "0"
    # Otherwise a TaskManager that has run out of memory may live on, doing nothing.
    taskmanager.jvm-exit-on-oom: "true"
  # The operator mounts its own log settings over the image's, and these replace those whole.
  logConfiguration:
    log4j-console.properties: |
      rootLogger.level = INFO
      rootLogger.appenderRef.console.ref = console
      appender.console.type = Console
      appender.console.name = console
      appender.console.layout.type = PatternLayout
      appender.console.layout.pattern = %d{ISO8601} %-5p %c %m%n
      # Flink logs each step of watermark alignment, four times a second.
      logger.alignment.name = org.apache.flink.runtime.source.coordinator.SourceCoordinator
      logger.alignment.level = WARN
  job:
    jarURI: local:///opt/flink/usrlib/laggard-job.jar
    entryClass: dev.laggard.job.Main
    args: [/etc/laggard/job.yaml]
    parallelism: 2
    upgradeMode: savepoint
    state: running
  jobManager:
    replicas: 2
    resource:
      cpu: 0.5
      memory: 2048m
    # The job file is read here only; its values travel to the TaskManagers with the job.
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
            env:
              - name: KAFKA_BOOTSTRAP_SERVERS
                value: kafka.kafka.svc:9092
              - name: LAGGARD_METRICS_HOST
                value: 0.0.0.0
            envFrom:
              # For ${KAFKA_PASSWORD} and the like.
              - secretRef:
                  name: laggard
                  optional: true
            volumeMounts:
              - name: job
                mountPath: /etc/laggard
                readOnly: true
        volumes:
          - name: job
            configMap:
              name: laggard-job
  taskManager:
    resource:
      cpu: 2
      memory: 6144m
    podTemplate:
      metadata:
        labels:
          app.kubernetes.io/name: laggard
      spec:
        containers:
          - name: flink-main-container
            ports:
              - name: laggard-metrics
                containerPort: 9477
