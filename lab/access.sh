#!/usr/bin/env bash
# Runs inside a new lab: makes its certificates, ssh keys and registry password. See docs/lab.md.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"
umask 077
cd "$LAB_ACCESS"

# certificate NAME CERT KEY OPENSSL_ARGUMENTS...
certificate() {
  quietly openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
    -subj "/CN=$1" -out "$2" -keyout "$3" "${@:4}"
}
signed=(-CA ca.pem -CAkey ca-key.pem)
certificate lab-ca ca.pem ca-key.pem -addext basicConstraints=critical,CA:TRUE
certificate engine engine.pem engine-key.pem "${signed[@]}" -addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage=serverAuth
certificate client cert.pem key.pem "${signed[@]}" -addext extendedKeyUsage=clientAuth
certificate stranger stranger.pem stranger-key.pem -addext basicConstraints=critical,CA:TRUE

for key in ssh_host ssh_client ssh_stranger; do
  ssh-keygen -q -t ed25519 -N '' -C "$key" -f "$key"
done

# MaxStartups keeps its default, which the provider must stay under.
cat >sshd_config <<CONFIG
ListenAddress ${LAB_DOCKER_SSH_HOST#*@}
HostKey $PWD/ssh_host
AuthorizedKeysFile $PWD/ssh_client.pub
AuthenticationMethods publickey
StrictModes no
DisableForwarding yes
PermitUserRC no
PidFile none
SetEnv DOCKER_HOST=$LAB_DOCKER_HOST DOCKER_CONFIG=$DOCKER_CONFIG "PATH=$PATH"
CONFIG
# From OpenSSH 9.8, the tests of refused keys would lock out the others.
mkdir -p /run/sshd
if sshd -t -f sshd_config -o PerSourcePenalties=no 2>/dev/null; then echo 'PerSourcePenalties no' >>sshd_config; fi

# The registry takes only bcrypt, which the system's crypt has.
password=$(openssl rand -hex 16)
printf %s "$password" >registry_password
# shellcheck disable=SC2016 # the dollars are Perl's
perl -e 'print "lab:", crypt(<STDIN>, q($2b$04$) . "." x 22), "\n"' <registry_password >htpasswd
