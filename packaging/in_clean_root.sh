#!/usr/bin/env bash
# The part of try_packages.sh that runs in the new root.
set -euo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
[[ -d /packages ]]

install() {
    echo "== Installing $*"
    apt-get install -y --no-install-recommends "$@" >/apt.log 2>&1 || { cat /apt.log && false; }
}

# as USER COMMANDS: runs them in that user's home.
as() {
    runuser --login "$1" --shell /bin/bash --command "set -e; $2"
}

# has_no PATTERN: fails, showing them, if lines of its input match.
has_no() {
    if grep -E "$1"; then false; fi
}

apt-get update -qq
install /packages/penstock_*.deb
dpkg-query --show | has_no '^lib(x11|xcb|wayland|gl1|egl1|fontconfig|gtk|qt6(gui|widgets))'
for file in /usr/bin/penstock{,-courier} /usr/lib/penstock/{,plugins/}*.so; do
    ldd -r "$file" 2>&1 | has_no 'not found|undefined symbol'
done

echo "== The example, as a user"
useradd --create-home analyst
as analyst 'penstock init --example morning && penstock run morning && penstock get bi.user_profile 7_1'
as analyst 'penstock doctor'

echo "== Doctor finds what root has left behind"
chown root /home/analyst/.penstock/state.db
{ as analyst 'penstock doctor' || echo "status $?"; } | grep -E 'state.db: Permission denied|^status 1$' | tee /found
[[ $(wc -l </found) == 2 ]]
chown analyst /home/analyst/.penstock/state.db

echo "== The service"
as penstock 'penstock init --example morning && penstock run morning' >/dev/null
[[ $(stat --format '%U %a' /var/lib/penstock) == 'penstock 750' ]]
install systemd man-db
systemd-analyze verify penstock.service 2>&1 | has_no .
systemd-analyze security --offline=true --threshold=25 /lib/systemd/system/penstock.service | tail -n 1

install /packages/penstock-gui_*.deb
as analyst 'QT_QPA_PLATFORM=offscreen penstock-gui --screenshot overview.png && test -s overview.png'
install /packages/penstock-dev_*.deb

echo "== Removal keeps the project"
apt-get purge -y penstock >/apt.log 2>&1
[[ ! -e /usr/lib/penstock && -f /var/lib/penstock/.penstock/state.db ]]
echo "All is well."
