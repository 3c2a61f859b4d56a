package core

// Record is what has to be remembered of a workload beyond its attributes. It is stored state.
type Record struct {
	// Unsettled is set while the backend holds a definition that was never seen to run.
	// The definitions then agree, yet the plan must not be empty.
	Unsettled bool `json:"unsettled,omitempty"`
	// Completed is set once a job has succeeded, which holds after the orchestrator forgets it.
	Completed bool `json:"completed,omitempty"`
	// Exclusive is Observed.Exclusive, which a plan needs for the default order.
	Exclusive bool `json:"exclusive,omitempty"`
	// TriedSecretEnv and TriedSecretFiles are set while an unsettled update may have left
	// secrets that no state holds, which would otherwise be taken for imported ones.
	TriedSecretEnv   bool `json:"tried_secret_env,omitempty"`
	TriedSecretFiles bool `json:"tried_secret_files,omitempty"`
	// WriteOnlyEnv names the variables of secret_env_wo.
	WriteOnlyEnv []string `json:"write_only_env,omitempty"`
	// HiddenEnv names the variables that an import was told to hide.
	HiddenEnv []string `json:"hidden_env,omitempty"`
	// SecretMark is the mark of the last write that sent secrets which cannot be compared.
	SecretMark string `json:"secret_mark,omitempty"`
	// LastWrite is the receipt of the last write, where deployments are [Locking].
	LastWrite string `json:"last_write,omitempty"`
	// WriteRestarts is Observed.WriteRestarts, which a plan needs to announce the restart.
	WriteRestarts bool `json:"write_restarts,omitempty"`
	// Debris is set while a killed apply has left something beside the workload. See [Sweeper].
	Debris bool `json:"debris,omitempty"`
	// Move is set while a move from another kind of workload is unfinished.
	Move *Move `json:"move,omitempty"`
	// Foreign is set after a takeover.
	Foreign Foreign `json:"foreign,omitzero"`
}
