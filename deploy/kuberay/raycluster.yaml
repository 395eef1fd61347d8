# A Ray cluster whose GPU workers report to the agent of ../gke/agent.yaml. Set the images; the workers' needs CoMMA.
# All jobs on the cluster are one workload, ray-train, and are told apart by their communicators.
# For a finding to carry a job's submission id, pass it on as LAGGARD_RAY_SUBMISSION_ID in the job's runtime_env.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: train
spec:
  headGroupSpec:
    rayStartParams: {num-gpus: "0"}
    template:
      spec:
        containers:
          - name: ray-head
            image: your-ray-image
            resources:
              limits: {cpu: 4, memory: 16Gi}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          initContainers:
            # Brings the tap, and opens this pod's folder on the node to Ray's user.
            - name: laggard-tap
              image: laggard-agent
              command: [sh, -c, "cp /opt/laggard/lib/liblaggard-tap.so /laggard/lib/ && chmod 0777 /laggard/job"]
              env:
                - &pod {name: LAGGARD_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                - &cluster
                  name: LAGGARD_CLUSTER
                  valueFrom: {fieldRef: {fieldPath: "metadata.labels['ray.io/cluster']"}}
              volumeMounts:
                - &tap {name: laggard-tap, mountPath: /laggard/lib}
                - &folder {name: laggard-jobs, mountPath: /laggard/job, subPathExpr: ray-$(LAGGARD_CLUSTER)@$(LAGGARD_POD)}
          containers:
            - name: ray-worker
              image: your-ray-image
              env:
                - *pod
                - *cluster
                - {name: LAGGARD_WORKLOAD, value: ray-$(LAGGARD_CLUSTER)}
                - {name: LAGGARD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
                - {name: LAGGARD_CONTAINER, value: ray-worker}
                # As Cloud Logging spells the pod's labels, so that queries for Ray's logs find the findings too.
                - name: LAGGARD_LABELS
                  value: k8s-pod/ray_io/cluster=$(LAGGARD_CLUSTER),k8s-pod/ray_io/is-ray-node=yes,k8s-pod/ray_io/node-type=worker
                # CoMMA's full settings, as in ../node/comma.env, which says what each is for. Their cost in step
                # time has not been measured. The first four alone are the light profile.
                - {name: NCCL_TELEMETRY_MODE, value: "3"}
                - {name: NCCL_PROFILER_USE_GPUVIZ, value: "true"}
                - {name: NCCL_PROFILER_HEARTBEAT, value: "true"}
                - {name: NCCL_PROFILER_HEARTBEAT_UPLOAD_INTERVAL, value: "10s"}
                - {name: NCCL_PROFILER_HEARTBEAT_COLLECTIVE_PROGRESS, value: "true"}
                - {name: NCCL_PROFILER_TRACK_KERNEL_CH, value: "true"}
                - {name: NCCL_PROFILER_TRACK_PROXYOP, value: "true"}
                - {name: NCCL_PROFILER_TRACK_INTERPROCESS_PROXYOP, value: "true"}
                - {name: NCCL_PROFILER_P2P_RECV_SAMPLE_RATE, value: "1.0"}
                - {name: NCCL_PROFILER_SKIP_SMALL_COLLECTIVE, value: "false"}
                - {name: NCCL_PROFILER_SKIP_SMALL_COLLECTIVE_STEPS, value: "false"}
                - {name: NCCL_PROFILER_SKIP_NVLS, value: "false"}
                - {name: NCCL_PROFILER_LATENCY_FILE, value: /laggard/job/latency-%p.txt}
                - {name: NCCL_PROFILER_GPUVIZ_LIB, value: /laggard/lib/liblaggard-tap.so}
              lifecycle:
                # Tells the agent that Kubernetes, and no crash, ends this pod.
                preStop: {exec: {command: [sh, -c, "echo TERMINATED >/laggard/job/state"]}}
              resources:
                limits: {cpu: 96, memory: 800Gi, nvidia.com/gpu: 8}
              volumeMounts:
                - *tap
                - *folder
          volumes:
            - name: laggard-tap
              emptyDir: {}
            - name: laggard-jobs
              hostPath: {path: /var/lib/laggard/jobs, type: DirectoryOrCreate}
