package provider

import "testing"

func TestACredentialIsFoundAtAnyDepthOfAVariable(t *testing.T) {
	for want, value := range map[bool]map[string]any{
		true:  {"databases": []any{map[string]any{"user": "app", "password": "hunter2"}}},
		false: {"databases": []any{map[string]any{"user": "app", "password_file": "/run/key"}}},
	} {
		if got := holdsCredential("", value); got != want {
			t.Errorf("%v: got %t", value, got)
		}
	}
}
