#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { CODE_CACHE, launch } from "./launch.js";

launch(readFileSync(CODE_CACHE));
