package core

import "maps"

// Merged returns a new map with the entries of both. Those of second win.
func Merged(first, second map[string]string) map[string]string {
	both := make(map[string]string, len(first)+len(second))
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

func withoutKeys(values, keys map[string]string) map[string]string {
	if len(keys) == 0 {
		return values
	}
	kept := maps.Clone(values)
	for key := range keys {
		delete(kept, key)
	}
	return kept
}
