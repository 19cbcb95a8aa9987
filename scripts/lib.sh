# shellcheck shell=bash
# Shared by the scripts: finds what a job lacks, says so, and installs it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/tests/servers/.venv
python=$venv/bin/python
case $(uname) in
  Linux) platform=linux ;;
  Darwin) platform=macos ;;
  *) platform=windows python=$venv/Scripts/python.exe ;;
esac

# A row for each need: how to look for it, its name, and its package for apt, dnf and pacman.
# Where no package is given, the need is only named.
app_needs='
program cc                        build-essential              gcc                  gcc
program pkg-config                pkg-config                   pkgconf-pkg-config   pkgconf
library webkit2gtk-4.1            libwebkit2gtk-4.1-dev        webkit2gtk4.1-devel  webkit2gtk-4.1
library dbus-1                    libdbus-1-dev                dbus-devel           dbus
library openssl                   libssl-dev                   openssl-devel        openssl
library librsvg-2.0               librsvg2-dev                 librsvg2-devel       librsvg
library ayatana-appindicator3-0.1 libayatana-appindicator3-dev libayatana-appindicator-gtk3-devel libayatana-appindicator
'
python_needs='
program python3                   python3                      python3              python
module  ensurepip                 python3-venv
'
# None of these starts a service. That is why Redis comes from redis-tools, which holds the
# server under the name redis-check-rdb, and not from redis-server.
test_needs='
program WebKitWebDriver           webkit2gtk-driver
program Xvfb                      xvfb                         xorg-x11-server-Xvfb xorg-server-xvfb
program openbox                   openbox                      openbox              openbox
program weston                    weston                       weston               weston
program xdotool                   xdotool                      xdotool              xdotool
program xprop                     x11-utils                    xprop                xorg-xprop
program import                    imagemagick                  ImageMagick          imagemagick
program dbus-daemon               dbus-x11                     dbus-daemon          dbus
program dbus-send                 dbus-x11                     dbus-tools           dbus
program gnome-keyring-daemon      gnome-keyring                gnome-keyring        gnome-keyring
program dunst                     dunst                        dunst                dunst
program gio                       libglib2.0-bin               glib2                glib2
program tmux                      tmux                         tmux                 tmux
program redis-check-rdb           redis-tools
program openssl                   openssl                      openssl              openssl
program fc-list                   fontconfig                   fontconfig           fontconfig
font    font                      fonts-dejavu-core            dejavu-sans-fonts    ttf-dejavu
'
lint_needs='
program shellcheck                shellcheck                   ShellCheck           shellcheck
'

prepare_to_run() {
  prepare "$app_needs"
}

prepare_to_test() {
  prepare "$app_needs$python_needs$test_needs"
  install_npm_packages tests/servers
  install_node_22
  install_python_packages
}

prepare_to_lint() {
  prepare "$app_needs$python_needs$lint_needs"
  if ! cargo fmt --version &>/dev/null || ! cargo clippy --version &>/dev/null; then
    has program rustup || fail "rustfmt or clippy is missing. Install both for your Rust."
    say "Installing rustfmt and clippy with rustup."
    quietly rustup component add rustfmt clippy
  fi
  install_npm_packages bench
  install_python_packages
}

prepare() {
  check_toolchains
  if [[ $platform == linux ]]; then install_system_packages "$1"; fi
  install_npm_packages ui
}

# Where cargo builds, whether a variable or its own settings say so.
target_folder() {
  cargo metadata --manifest-path "$root/Cargo.toml" --format-version 1 --no-deps |
    node --print 'JSON.parse(fs.readFileSync(0)).target_directory'
}

# The tests' own dependencies switch on features in some libraries, and all that is built on those
# would be compiled again for the tests. Asking for the examples, of which there are none, makes cargo
# choose the tests' features without building anything of theirs.
build_programs() {
  quietly cargo build --manifest-path "$root/Cargo.toml" --locked --workspace --examples \
    --bin taskwatch --bin taskwatch-host
}

# Distributions ship these too old, so they are named and not installed.
check_toolchains() {
  local rust node
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  at_least "$rust" "$(version_of cargo)" ||
    fail "Rust $rust or newer is needed; found $(version_of cargo). Get it from https://rustup.rs."

  node=$(version_of node)
  at_least 22.12 "$node" || { [[ $node == 20.* ]] && at_least 20.19 "$node"; } ||
    fail "Node.js 20.19+ or 22.12+ is needed; found $node. Get it from https://nodejs.org."
  has program npm || fail "npm is missing. It comes with Node.js."
}

install_system_packages() {
  local manager='' candidate kind name apt dnf pacman
  local packages=() unavailable=() install=()
  for candidate in apt-get dnf pacman; do
    if has program "$candidate"; then manager=$candidate && break; fi
  done

  while read -r kind name apt dnf pacman; do
    if [[ -z $kind ]] || has "$kind" "$name"; then continue; fi
    case $manager in
      apt-get) candidate=$apt ;;
      dnf) candidate=$dnf ;;
      pacman) candidate=$pacman ;;
      *) candidate='' ;;
    esac
    if [[ -z $candidate ]]; then
      unavailable+=("$name (in Debian's $apt)")
    elif [[ " ${packages[*]} " != *" $candidate "* ]]; then
      packages+=("$candidate")
    fi
  done <<<"$1"

  if ((${#packages[@]})); then
    say "Installing with $manager: ${packages[*]}"
    case $manager in
      apt-get)
        as_root apt-get update -qq || say "The package lists could not all be updated."
        install=(env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends)
        ;;
      dnf) install=(dnf install -y) ;;
      pacman) install=(pacman -S --needed --noconfirm) ;;
    esac
    as_root "${install[@]}" "${packages[@]}" ||
      fail "Could not install these. Install them and run this again: ${packages[*]}"
  fi
  if ((${#unavailable[@]})); then
    fail "Install these with your package manager, and run this again:" "${unavailable[@]}"
  fi
}

install_npm_packages() {
  local folder=$root/$1
  # npm writes this file last, so an install that was cut short is done again.
  local installed=$folder/node_modules/.package-lock.json
  if [[ $folder/package-lock.json -nt $installed ]]; then
    say "Installing the npm packages pinned in $1/package-lock.json."
    quietly npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund
  fi
}

# Only the conformance suite needs it, so an older Node.js stays the default.
install_node_22() {
  local folder=$root/tests/servers/.node22
  if at_least 22 "$(version_of node)" || [[ -x $folder/bin/node ]]; then return; fi
  has program micromamba ||
    fail "The conformance suite needs Node.js 22. Get it from https://nodejs.org, or install micromamba."
  say "Installing Node.js 22 from conda-forge into tests/servers/.node22."
  quietly micromamba create --yes --quiet --prefix "$folder" --channel conda-forge nodejs=22
}

install_python_packages() {
  local pinned=$root/tests/servers/requirements.txt
  if cmp -s "$pinned" "$venv/installed.txt" && [[ -x $python ]]; then return; fi
  at_least 3.11 "$(version_of python3)" ||
    fail "Python 3.11 or newer is needed; found $(version_of python3)."
  say "Installing the Python packages pinned in tests/servers/requirements.txt."
  quietly python3 -m venv --clear "$venv"
  quietly "$python" -m pip install -q --disable-pip-version-check -r "$pinned"
  cp "$pinned" "$venv/installed.txt"
}

has() {
  case $1 in
    program) command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    module) python3 -c "import $2" ;;
    font) [[ -n $(fc-list) ]] ;;
  esac &>/dev/null
}

version_of() {
  local pattern='[0-9]+(\.[0-9]+)+'
  if [[ $("$1" --version 2>/dev/null) =~ $pattern ]]; then echo "${BASH_REMATCH[0]}"; else echo none; fi
}

at_least() {
  [[ $2 != none ]] && printf '%s\n' "$1" "$2" | sort -CV
}

as_root() {
  if ((EUID == 0)); then
    quietly "$@"
  elif has program sudo; then
    quietly sudo "$@"
  else
    say "This needs root, and there is no sudo: $*"
    return 1
  fi
}

# Keeps an installer off stdin and stdout, which belong to the app in scripts/run.
quietly() {
  "$@" </dev/null >&2
}

say() {
  printf '%s\n' "$@" >&2
}

fail() {
  say "$@"
  exit 1
}
