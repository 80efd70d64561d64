import { execFileSync } from "node:child_process";

/** Tests of the binary must meet today's source. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
}
