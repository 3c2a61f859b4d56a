// Package nomad runs a workload as a Nomad job with one group and one task, and a jobspec as it is.
//
// The files, by the start of their names:
//
//   - client, transport, reply: the connection.
//   - abilities, settings, validate: what a typed job may say.
//   - jobs, job, observe: the typed job's backend, and its translation each way.
//   - checks, driver, files, mounts, network, placement, policy, services, templates: one part of that translation each.
//   - jobspec: any job, as a native document.
//   - register, settle, stop, rollout, watch, failure, standing: writing and following a job of either kind.
//   - namespace, node_pool, acl_policy, variable, object: the supporting objects, and what they share.
//   - list, bulk, portable, dialect, native_names: for adopt, reading ahead, convert and the table of fields.
package nomad
