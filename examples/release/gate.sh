#!/bin/sh
# Has people compare a candidate with a baseline. Exits 0 to ship, 1 not to, 3 if undecided, and 2 on a mistake.
#   JURYROOM_URL=… JURYROOM_TOKEN=… sh gate.sh OUTPUTS CANDIDATE BASELINE
# Run again with the same files, it takes up the same study.
set -eu

rm -f gate.md
protocol="${PROTOCOL:-$(dirname "$0")/protocol.yaml}"
id=$(juryroom study create "$protocol" --outputs "$1" --candidate "$2" --baseline "$3")
juryroom study open "$id"
echo "Invite raters to the study $id: on its Raters page, or by the address from \`juryroom study link $id\`."
if juryroom study watch "$id" --every 2 --timeout "${WAIT_SECONDS:-18000}"; then
  juryroom study export "$id" evidence
fi
juryroom study gate "$id" > gate.md
