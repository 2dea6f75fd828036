#!/bin/bash
# Records what a release stores, for released_test.go. It needs Linux, strace and jq.
# Usage: record.sh COMMIT BINARIES
set -euo pipefail
commit=$1 binaries=$(realpath "$2")
cd "$(dirname "$0")"
out=$PWD/$commit repository=$(git rev-parse --show-toplevel)

# A plan and an audit hold absolute paths, so everything runs in a folder with a neutral name.
work=/tmp/codemap-released
mkdir "$out" "$work"
trap 'rm -rf "$work"' EXIT
mkdir "$work/home" "$work/original"
cp -r "$binaries" "$work/bin"
run() { env -i HOME="$work/home" PATH="$work/bin:/usr/bin:/bin" "$@"; }

git -C "$repository" ls-tree -r --name-only "$commit:schemas" | grep '\.json$' | while read -r name; do
	git show "$commit:schemas/$name" | jq -c --arg name "$name" '{($name): del(.. | .description?, .title? | strings)}'
done >"$out/schemas.jsonl"

git -C "$repository" archive "$commit:tests/testdata/shop" | tar -x -C "$work/original"
cd "$work/original"
mkdir .claude .codex generated
printf '\n[tool.codemap]\nexclude = ["generated"]\n' >>pyproject.toml
printf 'scratch.py\n' >.codemapignore
printf 'import shop.cart\n' | tee scratch.py >generated/client.py
printf '# Rules\r\n\r\nBe brief.' >CLAUDE.md
: >AGENTS.md
printf '{\n\t// mine\n\t"permissions": {"allow": ["Bash(ls:*)"]},\n\t"hooks": {}\n}\n' >.claude/settings.json
printf '{"mcpServers": {"other": {"command": "other"}}}\n' >.mcp.json
printf 'model = "mine"\n' >.codex/config.toml

start() { cd "$work" && rm -rf shop && cp -r original shop && cd shop; }

# keep stores the project. A leading dot becomes "dot.", so that git and agent hosts do not obey these files.
keep() {
	cp -r . "$out/$1"
	find "$out/$1" -depth -name '.*' | while read -r path; do mv "$path" "${path%/*}/dot${path##*/}"; done
}

start
keep original
run codemap-integrate plan --consumers mcp --out "$out/install-plan.json"

start
run codemap-rename module shop.money shop.billing.money --yes
rm -r .cache
keep renamed

# strace pauses the rename after each file, so that it can be killed with only some of them written.
start
run strace -f -o /dev/null -e trace=/^rename -e inject=/^rename:delay_exit=500000 \
	sh -c 'echo $$ >../pid; exec codemap-rename module shop.money shop.billing.money --yes' &
until [ -e shop/billing/money.py ] && ! cmp -s shop/cart.py ../original/shop/cart.py; do
	kill -0 $!
	sleep 0.02
done
kill -KILL "$(cat ../pid)"
wait $! || true
rm -r .cache
keep interrupted

start
run codemap-integrate install --min-lines 10 --yes
run scan-index
hook() { run codemap-hook "$1" --runtime claude --min-lines 10 <<<"{\"session_id\": \"one\", \"tool_name\": \"$2\", \"tool_input\": $3}"; }
hook pre-tool Skill '{"skill": "query-code", "args": "who imports the cart"}'
run CLAUDE_CODE_SESSION_ID=one scan-query rdeps shop.cart
hook post-tool Grep '{"pattern": "from shop.cart import"}'
hook pre-tool Read '{"file_path": "shop/cart.py"}'
run CODEX_THREAD_ID=two scan-query fn-rdeps Cart.total
run scan-query rdeps missing || true
run scan-query batch <<<'[{"cmd": "deps", "args": ["shop.cart"]}, {"cmd": "list"}]'
run codemap-integrate audit --json >"$out/audit.json"
run codemap-debrief --json >"$out/debrief.json"
keep installed
run codemap-integrate plan --remove --out "$out/uninstall-plan.json"
