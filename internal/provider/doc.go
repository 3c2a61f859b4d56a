// Package provider adapts the core to Terraform: the provider block, and one resource for each lifecycle.
//
// The files, by the start of their names:
//
//   - provider, settings, process: the provider block, its connections and the process.
//   - kinds, resource, plan, import: the resource for the workload kinds.
//   - document, object: the resources for native files and for supporting objects.
//   - datasource, list: data sources and list resources.
//   - move, legacy: moved blocks, from another kind and from an older provider.
//   - shortcut: a plan's calls, without the framework in between.
//   - diagnostics, identity, record: what all resources share.
package provider
