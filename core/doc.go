// Package core holds everything that is the same on every orchestrator: the
// workload model, its canonical form, validation, the diff, import IDs, waiting
// and the lifecycle. It imports no Terraform and no backend.
//
// A Workload is in one of two forms. As written, it mirrors a configuration:
// unset fields are zero, and ports are ranges in the user's order. Canonical, it
// has one spelling for each meaning. Backends receive only the canonical form.
package core
