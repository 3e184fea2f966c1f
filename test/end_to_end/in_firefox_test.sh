#!/usr/bin/env bash
# Drives the page and the SVG in Firefox.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_installed firefox-esr firefox
skip_unless_perf_records
BROWSER=firefox node "$root/test/browser/page_test.js"
