#!/usr/bin/env bash
# Redraws docs/report.png, the README's picture of the report, from the results in docs/results/.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

install_missing "${build_packages[@]}" fonts-inter
install_browser
command -v chromium >/dev/null || fail "chromium is not on PATH; install it and run this again"
build_target lanewise

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$build/lanewise" report docs/results/*.json -o "$scratch/report.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --hide-scrollbars "--user-data-dir=$scratch/profile")
((EUID != 0)) || flags+=(--no-sandbox) # Chromium refuses to start as root otherwise.
chromium "${flags[@]}" --window-size=1200,1200 --screenshot="$scratch/report.png" "$scratch/report.html" \
  2>"$scratch/log" || fail "chromium failed: $(tail -n 3 "$scratch/log")"
mv "$scratch/report.png" docs/report.png
