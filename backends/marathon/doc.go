// Package marathon runs each workload as a Marathon app, on Marathon 1.4 or later.
//
// The files, by the start of their names:
//
//   - client, config, auth, errors, version, layout14: the connection, and what differs between releases.
//   - abilities, settings, validate, resident: what a typed app may say.
//   - apps, app, translate, observe: the typed app's backend, Marathon's JSON, and the translation each way.
//   - checks, constraints, notes, parameters, ports, strategy, volumes, values: one part of that translation each.
//   - json, pod: an app or a pod as a native document.
//   - writes, locks, deployment, delete: writing and following an app of either kind.
//   - list, bulk, portable, dialect, native_names: for adopt, reading ahead, convert and the table of fields.
package marathon
