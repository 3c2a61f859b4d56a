// Package docker runs workloads as containers on a Docker Engine and as services on
// a Swarm, with what they depend on. Docker's client libraries stay inside it, and
// its subpackage engine makes the connection.
//
// The files, by the start of their names:
//
//   - container, service: the two workload kinds. Each has abilities, settings, a spec to write, observe to read, and progress.
//   - network, volume, image, sealed: the supporting objects, where sealed is secrets and configs. A kind is the model, and a resource its calls.
//   - abilities, translate, health, mounts, ulimits, logs: what containers and services share.
//   - object: what the supporting objects share.
//   - podman, foreign: allowances for Podman, and for what another provider made.
//   - list, dialect, native_names: for adopt, convert and the table of fields.
package docker
