owner:
  aws.acme.note.present:
    text: ${aws.iam.role:test-writer:arn}
