#!/usr/bin/env bash
# The platforms' own tools, which `make test-slow` holds our checks against. The product needs none.
set -euo pipefail
cd "$(dirname "$0")/../.."
if [ "$(command -v aapt2 javac msgfmt npm | wc -l)" != 4 ]; then
    root=$([ "$(id -u)" = 0 ] || echo sudo)
    $root apt-get update -qq
    for each in aapt2:aapt javac:default-jdk-headless msgfmt:gettext npm:npm; do
        command -v "${each%:*}" >/dev/null ||
            $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${each#*:}"
    done
fi
npm install --silent --prefix .venv/platforms intl-messageformat@10 i18next@25 @fluent/bundle@0.19
