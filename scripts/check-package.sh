#!/usr/bin/env bash
# Installs the last commit as a user would, from a tarball and from a git URL, and tries the command and the library.
# All of it happens in a temporary folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Nothing here may find a real account.
unset "${!AWS_@}"
export AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
export AWS_ENDPOINT_URL=http://127.0.0.1:9 AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

git clone --quiet "$root" "$scratch/clone"
(cd "$scratch/clone" && npm ci && npm pack --pack-destination "$scratch") >/dev/null

check() {
  local project=$scratch/$1 source=$2
  cp -R "$scratch/clone/test/package" "$project"
  cd "$project"
  npm install "$source" >/dev/null
  local reconcile=node_modules/.bin/reconcile files=(node_modules/reconcile/states/*.yaml roles.sls)

  "$reconcile" apply "${files[@]}" --param stage=test --sandbox >/dev/null 2>progress.log || { cat progress.log; exit 1; }
  "$reconcile" apply "${files[@]}" --param stage=test --sandbox --test --detailed-exitcode
  "$reconcile" describe aws.iam.role --sandbox >roles.yaml
  grep -q '^test-writer:' roles.yaml
  grep -q '^@aws-sdk/client-batch ' node_modules/reconcile/dist/THIRD-PARTY-LICENSES.txt

  # Only the compiler is borrowed: the project has no types but the package's.
  "$scratch/clone/node_modules/.bin/tsc" --strict --module nodenext --target es2022 consumer.ts
  node run.js
  echo "The package works from $1."
}

check tarball "$scratch"/reconcile-*.tgz
check git "git+file://$scratch/clone"
