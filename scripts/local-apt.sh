# Defines `apt`, an apt-get that needs no root and writes only to lists/ and cache/ in the current
# folder. The package lists are fetched there too: the system's may be missing or stale.
mkdir -p lists/partial cache/archives/partial
apt() { apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" \
  -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 "$@"; }
apt update
