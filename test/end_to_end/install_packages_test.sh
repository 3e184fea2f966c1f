#!/usr/bin/env bash
# scripts/install-packages on other releases, which are played by stand-ins for apt and dpkg.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
mkdir bin
cat >bin/apt-get <<'END'
#!/usr/bin/env bash
case "${0##*/} $*" in
  sudo*) exec "$@" ;;
  'apt-get install'*) echo "${*:5}" >asked ;;
  'apt-cache pkgnames'*) grep "^$2" offered || true ;;
  'apt-cache policy'*) ! grep -qxF "$2" offered || echo '  Candidate: 1.0' ;;
  'dpkg-query'*'*-dev') sed 's/^/installed /' installed ;;
  'dpkg-query'*) [[ $4 != @(*boost*|linux-*) ]] || grep -qxF "$4" installed && echo installed ;;
esac
END
chmod +x bin/apt-get
for name in apt-cache dpkg-query sudo; do ln -s apt-get "bin/$name"; done

# asked_for INSTALLED OFFERED JOB: all but Boost and perf are installed anyway.
asked_for() {
  tr ' ' '\n' <<<"$1" >installed
  tr ' ' '\n' <<<"$2" >offered
  echo nothing >asked
  PATH=$PWD/bin:$PATH "$root/scripts/install-packages" "$3" 2>said || echo "exit $?"
  cat asked
}
boost() { for version; do printf 'libboost%s-dev libboost-test%s-dev ' "$version" "$version"; done; }

expect "a newer release" "$(asked_for libboost1.74-dev "$(boost 1.74 1.100 1.83)" build)" \
  "libboost1.100-dev libboost-test1.100-dev"
expect "an installed Boost" "$(asked_for libboost1.83-dev "$(boost 1.83 1.88)" build)" libboost-test1.83-dev
expect "all of it installed" "$(asked_for "$(boost 1.83)" "$(boost 1.88)" build)" nothing
expect "only an old Boost" "$(asked_for '' "$(boost 1.74)" build)" nothing
expect "its message" "$(head -1 said)" \
  "This system offers no libboost(1.81 or later)-dev. If a step fails, install its equivalent."
expect "Ubuntu's perf" "$(asked_for '' linux-tools-generic perf)" linux-tools-generic
expect "Debian's perf" "$(asked_for '' 'linux-perf linux-tools-generic' perf)" linux-perf
