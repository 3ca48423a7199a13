# Shared by the scripts here and by .ci/run. Source it from the repository's root.

# require PROGRAM...
require() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null || {
      echo "$program is not installed; see docs/start/install.md" >&2
      exit 2
    }
  done
}

# npm_install DIR: installs what DIR's lockfile names, unless that is installed already.
npm_install() {
  if [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]; then
    (cd "$1" && npm ci --include=dev --no-audit --no-fund --ignore-scripts --loglevel=error >&2)
  fi
}
