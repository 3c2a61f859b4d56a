package nomad_test

import (
	"fmt"
	"testing"
)

func TestAWriteOnlySecretThatNomadRevertedIsSentAgain(t *testing.T) {
	f := newFixture(t, "t%s")
	for _, word := range []string{"first", "second"} {
		f.configure("replicas = 0", fmt.Sprintf("secret_env_wo = { WORD = %[1]q }\nsecret_env_wo_version = %[1]q", word))
		f.Apply()
	}
	// This is what auto_revert does.
	_, _, err := f.client.Jobs().Revert(f.id.Name, 0, nil, writing(t.Context(), f.id), "", "")
	f.must(err)
	wantSame(t, "the reverted secret", f.group().Tasks[0].Env["WORD"], "first")
	f.Apply()
	wantSame(t, "the secret", f.group().Tasks[0].Env["WORD"], "second")
	f.ExpectEmptyPlan()
}
