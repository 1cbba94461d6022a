# shellcheck shell=bash
# Sourcing this moves to an empty folder outside the repository, which is removed on exit.
# shellcheck disable=SC2034  # For the scripts that source this.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
