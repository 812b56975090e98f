#!/bin/sh
# Compiles the example, asks, files answers up to the limit, and shows the forced rebuild. Needs no key.
set -eu
example=$(cd "$(dirname "$0")/../raw" && pwd)
cd "$(mktemp -d)"
unset KB_MODEL

show() {
    printf '\n$'
    for word; do
        case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
    done
    echo
    "$@"
}

show kb init
printf '[guard]\nmax_rounds = 3  # 10 by default\n' >schema/kb.toml
cp -R "$example"/. raw/
show kb compile
show kb query "What is the harbour crane rated for?" --file

echo
echo "Someone changes 40 t to 48 t on the crane's page. That is the second round."
page=wiki/topics/harbour-crane.md
sed '/^\[^/!s/no more than 40 t/no more than 48 t/' $page >edited && mv edited $page
show kb lint | grep -v warning || true
show kb status

show kb query "How many passengers does the ferry carry?" --file
show kb log
show grep -h "^| Harbour crane survey 2024" $page
printf '\nThe wiki is in %s. To read it: %s -C %s serve --open\n' "$PWD/wiki" "$(command -v kb)" "$PWD"
