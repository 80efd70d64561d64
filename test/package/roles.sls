{% for job in ["reader", "writer"] %}
{{ params.stage }}-{{ job }}:
  aws.iam.role.present:
    - assume_role_policy_document:
        Version: 2012-10-17
        Statement: [{Effect: Allow, Principal: {Service: ecs-tasks.amazonaws.com}, Action: sts:AssumeRole}]
{% endfor %}
