import { batch } from "./batch/service.ts";
import type { Service } from "./core/kind.ts";
import { eks } from "./eks/service.ts";
import { iam } from "./iam/service.ts";
import { sts } from "./sts/service.ts";

export const services: Service[] = [batch, eks, iam, sts];
