#!/usr/bin/env bash
# Drives the page and the SVG in Chromium.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
node "$root/test/browser/page_test.js"
