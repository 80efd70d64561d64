import type { Service } from "./core/kind.ts";
import { iam } from "./iam/service.ts";
import { sts } from "./sts/service.ts";

export const services: Service[] = [iam, sts];
