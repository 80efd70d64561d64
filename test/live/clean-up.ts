import { test } from "vitest";
import { site } from "../support/site.ts";
import { onAccount } from "./account.ts";
import { sweep } from "./sweep.ts";

test(`nothing named ${site.prefix}* is left`, () => onAccount(sweep));
