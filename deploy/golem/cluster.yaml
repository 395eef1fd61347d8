# Ray on Golem. Its nodes reach only the HTTPS addresses listed below, so the agent ships to Pub/Sub.
#
# THIS DOES NOT WORK ON ORDINARY PROVIDERS. Each allows only the hosts on its own list, and the default list lacks
# pubsub.googleapis.com. Before `ray up`, do one of these:
#   - use providers that you run, or whose owners have added that host to their outbound whitelist;
#   - have the host signed into a node descriptor by an authority that the providers trust.
# Without either, drop outbound_urls, give the agent `--capture /var/tmp/captured` in place of the Pub/Sub flags, and
# copy that folder from each node for `laggard analyze`. Findings then come afterwards, not live.
#
# Set the image (it needs CUDA, NCCL and CoMMA), the project and the key. From the project's root:
#   deploy/node/bundle.sh && ray up deploy/golem/cluster.yaml
#
# Every provider can read the key, and can write any telemetry with it. Use a service account that may do nothing but
# publish to a topic of its own, and delete the key when the cluster is down.
cluster_name: train
max_workers: 2

provider:
  type: external
  module: ray_on_golem.provider.node_provider.GolemNodeProvider
  use_internal_ips: true
  parameters:
    payment_network: holesky
    total_budget: 10
    node_config:
      demand:
        image_tag: your-account/your-ray-on-golem-image:latest
        runtime: vm-nvidia
        # The agent signs its own tokens with the key, so it needs no other address.
        outbound_urls: ["https://pubsub.googleapis.com"]
      budget_control:
        max_start_price: 0.1
        max_cpu_per_hour_price: 0.2
        max_env_per_hour_price: 2

available_node_types:
  ray.head.default: {min_workers: 0, max_workers: 0, resources: {}, node_config: {}}
  ray.worker.default: {min_workers: 2, max_workers: 2, resources: {}, node_config: {}}
head_node_type: ray.head.default

file_mounts:
  /root/laggard: ./target/node
  /root/laggard-key.json: ./laggard-key.json

# Every command has a shell of its own, so the variables must be set in the one that starts Ray, whose workers inherit
# them. comma.env says what each setting costs. Providers' host names need not differ, so a node goes by its address.
head_start_ray_commands:
  - &agent >-
    /root/laggard/bin/start-agent /var/tmp/laggard --host $NODE_IP
    --pubsub your-project --topic laggard-golem --credentials /root/laggard-key.json
  - >-
    set -a && . /root/laggard/comma.env &&
    NCCL_TELEMETRY_MODE=1 LAGGARD_WORKLOAD=ray-train LAGGARD_CLUSTER=train
    NCCL_PROFILER_GPUVIZ_LIB=/root/laggard/lib/liblaggard-tap.so
    NCCL_PROFILER_LATENCY_FILE=/var/tmp/laggard/ray-train/latency-%p.txt
    ray start --head --node-ip-address=$NODE_IP --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - *agent
  - >-
    set -a && . /root/laggard/comma.env &&
    NCCL_TELEMETRY_MODE=1 LAGGARD_WORKLOAD=ray-train LAGGARD_CLUSTER=train
    NCCL_PROFILER_GPUVIZ_LIB=/root/laggard/lib/liblaggard-tap.so
    NCCL_PROFILER_LATENCY_FILE=/var/tmp/laggard/ray-train/latency-%p.txt
    ray start --address=$RAY_HEAD_IP:6379
