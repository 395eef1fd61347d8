# A torchrun job that reports to the agent of agent.yaml. Set both images and the command, and keep your machine type's
# own NCCL and network set-up, which is left out here. CoMMA comes with the node's gIB bundle.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
spec:
  failurePolicy:
    maxRestarts: 3
  replicatedJobs:
    - name: workers
      template:
        spec:
          parallelism: 2
          completions: 2
          completionMode: Indexed
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              initContainers:
                # Brings the tap, and opens this pod's folder on the node to whichever user trains.
                - name: laggard-tap
                  image: laggard-agent
                  command: [sh, -c, "cp /opt/laggard/lib/liblaggard-tap.so /laggard/lib/ && chmod 0777 /laggard/job"]
                  env:
                    - &pod {name: LAGGARD_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                    - &namespace {name: LAGGARD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
                    - &job
                      name: LAGGARD_JOB
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['jobset.sigs.k8s.io/jobset-name']"}}
                    - &workload {name: LAGGARD_WORKLOAD, value: $(LAGGARD_NAMESPACE).$(LAGGARD_JOB)}
                  volumeMounts:
                    - &tap {name: laggard-tap, mountPath: /laggard/lib}
                    - &folder {name: laggard-jobs, mountPath: /laggard/job, subPathExpr: $(LAGGARD_WORKLOAD)@$(LAGGARD_POD)}
              containers:
                - name: train
                  image: your-training-image
                  command:
                    - torchrun
                    - --nnodes=2
                    - --nproc-per-node=gpu
                    - --rdzv-backend=c10d
                    - --rdzv-endpoint=$(LAGGARD_JOB)-workers-0-0.$(LAGGARD_JOB):29500
                    - train.py
                  env:
                    - *pod
                    - *namespace
                    - *job
                    - *workload
                    - name: LAGGARD_ATTEMPT
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['jobset.sigs.k8s.io/restart-attempt']"}}
                    - {name: LAGGARD_CONTAINER, value: train}
                    - {name: LD_LIBRARY_PATH, value: "/usr/local/gib/lib64:/usr/local/nvidia/lib64"}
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
                    limits: {nvidia.com/gpu: 8}
                  volumeMounts:
                    - *tap
                    - *folder
                    - {name: gib, mountPath: /usr/local/gib, readOnly: true}
              volumes:
                - name: laggard-tap
                  emptyDir: {}
                - name: laggard-jobs
                  hostPath: {path: /var/lib/laggard/jobs, type: DirectoryOrCreate}
                - name: gib
                  hostPath: {path: /home/kubernetes/bin/gib, type: Directory}
