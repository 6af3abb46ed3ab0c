# An autoscaling cluster on AWS. Fill in each CHANGE-ME, then follow docs/cluster.md.
cluster_name: glassward
max_workers: 12
upscaling_speed: 4
idle_timeout_minutes: 2

provider:
  type: aws
  region: us-east-1
  # Nodes have no public address. Reach them from inside the VPC, or through its VPN.
  use_internal_ips: true
  # A stopped node would keep its disk, and the patient data on it.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head

available_node_types:
  # Holds the driver, so it is not a spot instance. It takes no tasks.
  head:
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.2xlarge
      ImageId: ami-CHANGE-ME  # Ubuntu
      IamInstanceProfile: {Name: CHANGE-ME}  # may start nodes, pass them their role, and use the bucket
      NetworkInterfaces: &private
        - DeviceIndex: 0
          SubnetId: subnet-CHANGE-ME  # private, with a NAT gateway for installing
          Groups: [sg-CHANGE-ME]  # admits itself, and SSH from your own network
          AssociatePublicIpAddress: false
      MetadataOptions: &guarded {HttpTokens: required}
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 300, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}

  cpu:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 8}
    node_config: &worker
      InstanceType: r6i.2xlarge
      ImageId: ami-CHANGE-ME  # Ubuntu
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: CHANGE-ME}  # may use the bucket
      NetworkInterfaces: *private
      MetadataOptions: *guarded
      BlockDeviceMappings: *disk

  # It offers no CPUs, so only a teacher starts it or keeps it running.
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 0, GPU: 1}
    node_config:
      <<: *worker
      InstanceType: g6.xlarge
      ImageId: ami-CHANGE-ME  # Ubuntu with NVIDIA's driver

# `make cluster-files` writes the wheel, the pinned versions and a random token.
file_mounts:
  ~/glassward: dist/cluster

setup_commands:
  - sudo apt-get update -q && sudo apt-get install -qy pipx && pipx install uv
  - test -d ~/venv || ~/.local/bin/uv venv --python 3.14 ~/venv
  - >-
    ~/.local/bin/uv pip install --python ~/venv --compile-bytecode --reinstall-package glassward
    --constraint ~/glassward/constraints.txt ~/glassward/glassward-*.whl
  - ~/venv/bin/python -m glassward.compile_kernels
  - chmod 600 ~/glassward/token
  - >-
    grep -q RAY_AUTH_MODE ~/.bashrc || echo 'export PATH=$HOME/venv/bin:$PATH RAY_AUTH_MODE=token
    RAY_AUTH_TOKEN_PATH=$HOME/glassward/token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL='
    >> ~/.bashrc

head_setup_commands:
  - ~/.local/bin/uv pip install --python ~/venv boto3

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
