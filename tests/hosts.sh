#!/bin/sh
# Tests the hooks, skills and MCP server with freshly installed copies of Claude Code and Codex.
# Needs Linux, npm and unshare. The clients run offline, in a scratch home, against a stand-in for the model API.
set -eu
cd "$(dirname "$0")/.."
CODEMAP_TEST_CLIENTS=$(mktemp -d)
export CODEMAP_TEST_CLIENTS
trap 'rm -rf "$CODEMAP_TEST_CLIENTS"' EXIT
npm install --prefix "$CODEMAP_TEST_CLIENTS" --ignore-scripts --no-audit --no-fund \
  "@anthropic-ai/claude-code@${CLAUDE_VERSION:-2.1.358}" "@openai/codex@${CODEX_VERSION:-0.177.3}"
go test ./tests -count 1 -run '^TestHosts$' -v
