#!/usr/bin/env bash
# Drives the page and the SVG in Chromium.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
skip_unless_installed chromedriver
skip_unless_perf_records
BROWSER=chromium node "$root/test/browser/page_test.js"
