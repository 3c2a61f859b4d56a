// Package core holds everything that is the same on every orchestrator: the
// workload model, its canonical form, validation, the diff, import IDs, waiting
// and the lifecycle. It imports no Terraform and no backend.
//
// A Workload is in one of two forms. As written, it mirrors a configuration:
// unset fields are zero, and ports are ranges in the user's order. Canonical, it
// has one spelling for each meaning. Backends receive only the canonical form.
//
// The files, by the start of their names:
//
//   - workload, field, port, binding, health, mount, file, network, process, runtime, image, quantity, values, id: the model.
//   - abilities, backend, observed, errors: what a backend declares, implements and reports.
//   - shape, leaves, canonical, diff, drift, unknowns: canonical forms and their comparison, driven by struct tags.
//   - validate, problem, limits: what is refused before any request.
//   - lifecycle, plan, update, undo, record, debris, describe, endpoints, import: the life of a workload.
//   - document, object: the lives of native files and of supporting objects.
//   - wait, failure, retry, timeout: judging a deployment, and how long anything may take.
//   - secret, redact, labels: secret variables, keeping them out of errors, and the provider's notes on objects.
//   - move, takeover: arriving from another backend, or from an older provider.
//   - list, readahead: finding workloads, and reading many at once.
//   - portable, fit: carrying a definition to another backend's terms.
//   - address, transport, outage: what the backends' HTTP clients share.
//   - native, maps, pairing, text: small tools.
package core
