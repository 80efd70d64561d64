DEFAULTS: {account_id: "123456789012", region: us-east-1}


research-control-plane:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: eks.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: research-control-plane
    policy_arn: arn:aws:iam::aws:policy/AmazonEKSClusterPolicy

research-fargate:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: eks-fargate-pods.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: research-fargate
    policy_arn: arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy

research-nodes:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: ec2.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: research-nodes
    policy_arn: arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy
  aws.iam.instance_profile.present:
    roles: [research-nodes]

research-nodes-network:
  aws.iam.role_policy_attachment.present:
    role_name: research-nodes
    policy_arn: arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy

research-nodes-images:
  aws.iam.role_policy_attachment.present:
    role_name: research-nodes
    policy_arn: arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly

research-viewer:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { AWS: "${context:account_id}" }
          Action: sts:AssumeRole

research:
  aws.eks.cluster.present:
    role_arn: ${aws.iam.role:research-control-plane:arn}
    resources_vpc_config:
      subnet_ids: &subnets [subnet-0a1b2c3d, subnet-1a2b3c4d]
    access_config: { authentication_mode: API }

research-tools:
  aws.eks.fargate_profile.present:
    cluster_name: research
    pod_execution_role_arn: ${aws.iam.role:research-fargate:arn}
    selectors:
      - namespace: tools

research-system:
  aws.eks.nodegroup.present:
    cluster_name: research
    node_role: ${aws.iam.role:research-nodes:arn}
    subnets: *subnets
    instance_types: [m6i.large]
    scaling_config: { min_size: 2, max_size: 3, desired_size: 2 }

research-vpc-cni:
  aws.eks.addon.present:
    name: vpc-cni
    cluster_name: research
    resolve_conflicts: OVERWRITE # takes over the copy that a new cluster comes with

research-coredns:
  aws.eks.addon.present:
    name: coredns
    cluster_name: research
    resolve_conflicts: OVERWRITE
    configuration_values: { replicaCount: 2 }

research-nodes-entry:
  aws.eks.access_entry.present:
    cluster_name: research
    principal_arn: ${aws.iam.role:research-nodes:arn}
    type: EC2_LINUX

research-viewer-entry:
  aws.eks.access_entry.present:
    cluster_name: research
    principal_arn: ${aws.iam.role:research-viewer:arn}
  aws.eks.access_policy_association.present:
    cluster_name: research
    principal_arn: ${aws.iam.role:research-viewer:arn}
    policy_arn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
    access_scope: { type: namespace, namespaces: [simulations] }

research-batch-namespaces:
  aws.eks.access_policy_association.present:
    cluster_name: research
    principal_arn: arn:aws:iam::${context:account_id}:role/aws-service-role/batch.amazonaws.com/AWSServiceRoleForBatch
    policy_arn: arn:aws:eks::aws:cluster-access-policy/AWSBatchNamespacePolicy
    access_scope: { type: namespace, namespaces: [simulations] }

research-workers:
  aws.batch.compute_environment.present:
    type: MANAGED
    eks_configuration:
      eks_cluster_arn: ${aws.eks.cluster:research:arn}
      kubernetes_namespace: simulations
      access_entry: { desired_state: ENABLED }
    compute_resources:
      type: EC2
      allocation_strategy: BEST_FIT_PROGRESSIVE
      min_vcpus: 0
      max_vcpus: 128
      instance_types: [m6i, c6i]
      instance_role: ${aws.iam.instance_profile:research-nodes:arn}
      subnets: *subnets
      security_group_ids: [sg-0a1b2c3d]

simulations:
  aws.batch.job_queue.present:
    priority: 10
    compute_environment_order:
      - { order: 1, compute_environment: research-workers }

simulate:
  aws.batch.job_definition.present:
    eks_properties:
      pod_properties:
        containers:
          - name: main
            image: public.ecr.aws/amazonlinux/amazonlinux:2023
            command: [sleep, "60"]
            resources:
              limits: { cpu: "1", memory: 1024Mi }

serverless:
  aws.batch.compute_environment.present:
    type: MANAGED
    compute_resources:
      type: FARGATE
      max_vcpus: 64
      subnets: [subnet-0a1b2c3d, subnet-1a2b3c4d]
      security_group_ids: [sg-0a1b2c3d]
    tags: { team: data }

etl:
  aws.batch.job_definition.present:
    platform_capabilities: [FARGATE]
    parameters: { day: yesterday }
    container_properties:
      image: 123456789012.dkr.ecr.us-east-1.amazonaws.com/etl:1.4
      command: [etl, --day, Ref::day]
      execution_role_arn: ${aws.iam.role:batch-execution:arn}
      job_role_arn: ${aws.iam.role:etl-job:arn}
      resource_requirements:
        - { type: VCPU, value: 1 }
        - { type: MEMORY, value: 2048 }
      environment:
        - { name: LAKE, value: example-lake }
    retry_strategy:
      attempts: 3
      evaluate_on_exit:
        - { on_status_reason: "ResourceInitializationError*", action: RETRY }
        - { on_reason: "*", action: EXIT }
    timeout: { attempt_duration_seconds: 3600 }
    tags: { team: data }

smoke-test:
  aws.batch.job_definition.present:
    keep_revisions: 3 # deregisters older ones
    platform_capabilities: [FARGATE]
    container_properties:
      image: public.ecr.aws/docker/library/busybox:1.37
      command: [echo, hello]
      execution_role_arn: ${aws.iam.role:batch-execution:arn}
      resource_requirements:
        - { type: VCPU, value: 0.25 }
        - { type: MEMORY, value: 512 }

main:
  aws.eks.cluster.present:
    role_arn: ${aws.iam.role:main-cluster:arn}
    resources_vpc_config:
      subnet_ids: [subnet-0a1b2c3d, subnet-1a2b3c4d]
    access_config: { authentication_mode: API }
    tags: { team: platform }

system:
  aws.eks.fargate_profile.present:
    cluster_name: main
    pod_execution_role_arn: ${aws.iam.role:main-pods:arn}
    selectors:
      - namespace: kube-system

web:
  aws.eks.fargate_profile.present:
    cluster_name: main
    pod_execution_role_arn: ${aws.iam.role:main-pods:arn}
    selectors:
      - namespace: web
        labels: { tier: front }
    tags: { team: web }

pipeline:
  aws.batch.compute_environment.present:
    type: MANAGED
    compute_resources:
      type: FARGATE_SPOT
      max_vcpus: 32
      subnets: [subnet-0a1b2c3d, subnet-1a2b3c4d]
      security_group_ids: [sg-0a1b2c3d]
  aws.batch.job_queue.present:
    priority: 10
    compute_environment_order:
      - { order: 1, compute_environment: pipeline }

nightly-report:
  aws.batch.job_definition.present:
    parameters: { day: yesterday }
    container:
      platform: fargate
      image: 123456789012.dkr.ecr.us-east-1.amazonaws.com/report:2.0
      cpu: 1
      memory: 2 GiB
      command: [report, Ref::day]
      environment: { MODE: fast }
      secrets:
        DB_PASSWORD:
          secrets_manager: arn:aws:secretsmanager:us-east-1:123456789012:secret:warehouse-Ab12Cd
          field: password
        TOKEN: { ssm_parameter: /report/token }
      volumes:
        - name: data
          container_path: /data
          readonly: true
          efs: { file_system_id: fs-0123abcd, transit_encryption: true, use_job_role: true }

gpu-instances:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: ec2.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: gpu-instances
    policy_arn: arn:aws:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role
  aws.iam.instance_profile.present:
    roles: [gpu-instances]

gpu:
  aws.batch.compute_environment.present:
    type: MANAGED
    compute_resources:
      type: EC2
      allocation_strategy: BEST_FIT_PROGRESSIVE # with BEST_FIT, the default, most later changes replace the environment
      instance_types: [g5, g6]
      ec2_configuration: [{ image_type: ECS_AL2023_NVIDIA }]
      instance_role: ${aws.iam.instance_profile:gpu-instances:arn}
      max_vcpus: 96
      subnets: [subnet-0a1b2c3d, subnet-1a2b3c4d]
      security_group_ids: [sg-0a1b2c3d]
  aws.batch.job_queue.present:
    priority: 10
    compute_environment_order:
      - { order: 1, compute_environment: gpu }

train:
  aws.batch.job_definition.present:
    container:
      platform: ec2
      image: 123456789012.dkr.ecr.us-east-1.amazonaws.com/train:3.1
      cpu: 8
      memory: 30 GiB
      gpu: 1
      linux_parameters: { shared_memory_size: 8 GiB }
      ulimits:
        - { name: memlock, soft_limit: -1, hard_limit: -1 }
      volumes:
        - { name: scratch, container_path: /scratch, host: { path: /mnt/scratch } }

main-cluster:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: eks.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: main-cluster
    policy_arn: arn:aws:iam::aws:policy/AmazonEKSClusterPolicy

main-pods:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: eks-fargate-pods.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: main-pods
    policy_arn: arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy

batch-execution:
  aws.iam.role.present:
    assume_role_policy_document: &ecs-tasks
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: { Service: ecs-tasks.amazonaws.com }
          Action: sts:AssumeRole
  aws.iam.role_policy_attachment.present:
    role_name: batch-execution
    policy_arn: arn:aws:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy

etl-job:
  aws.iam.role.present:
    assume_role_policy_document: *ecs-tasks
    tags: { team: data }

data-lake:
  aws.iam.role_policy.present:
    role_name: etl-job
    policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Action: s3:GetObject
          Resource: arn:aws:s3:::example-lake/raw/*
        - Effect: Allow
          Action: s3:PutObject
          Resource: arn:aws:s3:::example-lake/clean/*
