import { present } from "./world.ts";

export const SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-Ab12Cd";
export const ECR = "123456789012.dkr.ecr.us-east-1.amazonaws.com";

/** The job definition `etl` in the short form. */
export const short = (container = {}, args = {}, id = "etl") =>
  present("aws.batch.job_definition", id, {
    container: { platform: "fargate", image: "busybox", cpu: 1, memory: 2048, ...container },
    ...args,
  });
