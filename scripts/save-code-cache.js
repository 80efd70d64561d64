// Runs the program with this script's arguments, and saves all that V8 compiled on the way.
import { writeFileSync } from "node:fs";
import { CODE_CACHE, launch } from "../bin/launch.js";

const script = launch();
process.on("exit", () => writeFileSync(CODE_CACHE, script.createCachedData()));
