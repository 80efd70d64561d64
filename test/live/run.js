// npm run test:live [-- VITEST ARGUMENTS | -- --clean PREFIX]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { admit, newPrefix } from "./admit.js";

const args = process.argv.slice(2);
const onlyCleans = args.includes("--clean");
const prefix = onlyCleans ? args[args.indexOf("--clean") + 1] : newPrefix();
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

async function passes(project, ...more) {
  const command = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/live/vitest.config.ts"];
  const env = { ...process.env, RECONCILE_LIVE_PREFIX: prefix };
  const [code] = await once(
    spawn(process.execPath, [...command, "--project", project, ...more], { env, stdio: "inherit" }),
    "close",
  );
  return code === 0;
}

const { account, region } = await admit(process.env, prefix).catch((error) => {
  console.error(`Nothing was run. ${error.message}`);
  process.exit(1);
});
const remedy = `npm run test:live -- --clean ${prefix}`;
console.error(`Account ${account}, region ${region}. If this run is killed, clean up with: ${remedy}`);

// Ctrl-C reaches vitest too, and ends the cases. This process stays to clean up.
process.on("SIGINT", () => {});
const passed = onlyCleans || (await passes("cases", ...args));
const cleaned = await passes("clean-up");
if (!cleaned) console.error(`Resources may be left, and may cost money. Try again with: ${remedy}`);
process.exitCode = passed && cleaned ? 0 : 1;
