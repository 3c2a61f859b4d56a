package migration_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestAFailedMoveKeepsTheSourceAndIsRetried(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	source := m.start(web{}, onDocker)
	endpoints := m.State(onDocker.address()).Endpoints["http"]
	m.write(web{broken: true, more: "wait = false\nsecret_env_wo = { A = \"passed-secret\" }\nsecret_env_wo_version = \"1\""}, onDocker, onMarathon)
	m.expectMentions(m.ApplyFails(), "was left as it is", "reverse the moved block")
	m.expectOnly(onDocker, onMarathon)
	m.expectUntouched(onDocker, source)
	if state := m.State(onMarathon.address()); state.ID != string(onDocker)+":"+m.name || state.Tainted || state.Endpoints["http"][0] != endpoints[0] {
		t.Errorf("the state is not the source's: %+v", state)
	}
	if private := m.privateState(); !strings.Contains(private, m.name) || strings.Contains(private, "passed-secret") {
		t.Errorf("the private state lacks the source, or holds a write-only value: %s", private)
	}

	// The retry needs no moved block, and takes the place of the first attempt.
	verdict := m.watchHandover(endpoints, onMarathon)
	m.write(web{}, onMarathon)
	m.Apply()
	m.must(verdict())
	m.expectArrived(onMarathon)
}

// privateState returns the provider's record of the folder's one resource.
func (m *mover) privateState() string {
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	var keys map[string][]byte
	m.must(json.Unmarshal([]byte(m.ReadFile(clitest.StateFile)), &state))
	m.must(json.Unmarshal(state.Resources[0].Instances[0].Private, &keys))
	return string(keys["record"])
}

func TestAReverseMovedBlockCancels(t *testing.T) {
	t.Parallel()
	for cli, target := range map[clitest.CLI]kind{clitest.Terraform: onDocker, clitest.OpenTofu: onNomad} {
		t.Run(string(cli), func(t *testing.T) {
			m := newMover(t, cli)
			w := web{more: "secret_env_wo = { A = \"a\" }\nsecret_env_wo_version = \"1\"\nmarathon { disk = \"10MiB\" }"}
			source := m.start(w, onMarathon)
			m.failMove(onMarathon, target)
			m.expectOnly(onMarathon, target)
			m.write(w, target, onMarathon)
			m.expectMentions(m.Apply(), "A move has left")
			m.expectArrived(onMarathon)
			m.expectUntouched(onMarathon, source)
		})
	}
}

func TestADestroyInTheMiddleRemovesBoth(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	m.start(web{}, onDocker)
	m.failMove(onDocker, onMarathon)
	m.expectOnly(onDocker, onMarathon)
	m.Destroy()
	m.expectOnly()
}

func TestAChainWithAMovePendingLosesNothing(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	m.start(web{more: "replicas = 2"}, onMarathon)
	m.failMove(onMarathon, onDocker)
	m.expectOnly(onMarathon, onDocker)
	m.write(web{}, onMarathon, onDocker, onNomad, onSwarm)
	m.Apply()
	m.expectArrived(onSwarm)
	if service := m.held(onSwarm); service.Replicas != 2 {
		t.Errorf("the service is %+v, want the app's count", service)
	}
}

func TestASourceThatCannotBeRemovedIsRemembered(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	m.start(web{}, onMarathon)
	m.refuseDeletes.Store(true)
	m.write(web{}, onMarathon, onDocker)
	m.expectMentions(m.ApplyFails(), "could not be removed", "The next apply tries the removal again")
	m.expectOnly(onMarathon, onDocker)

	target := m.held(onDocker)
	m.expectMentions(m.ApplyFails(), "could not be removed")
	m.expectUntouched(onDocker, target)

	// Losing the target must not lose the source.
	m.must(m.remove(onDocker, m.name))
	m.refuseDeletes.Store(false)
	m.Apply()
	m.expectArrived(onDocker)
}

func TestANamesakeIsNeverTakenOver(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	source := m.start(web{}, onDocker)
	_, _, err := m.callMarathon(http.MethodPut, m.name, `{"cmd": "sleep 600"}`)
	m.must(err)
	namesake := m.held(onMarathon)
	m.write(web{}, onDocker, onMarathon)
	m.expectMentions(m.ApplyFails(), "already exists", `import it as a workload_marathon_app with the ID "`+m.name+`"`)
	m.expectUntouched(onDocker, source)
	m.Destroy()
	m.expectOnly(onMarathon)
	m.expectUntouched(onMarathon, namesake)
}

// A workload that was made anew from the same configuration is what another engine or cluster would hold.
func TestANamesakeIsNeverTakenForTheSource(t *testing.T) {
	t.Parallel()
	for _, source := range []kind{onSwarm, onMarathon} {
		t.Run(string(source), func(t *testing.T) {
			m := newMover(t, clitest.Terraform)
			m.start(web{}, source)
			saved := m.ReadFile(clitest.StateFile)
			m.Apply("-replace=" + source.address())
			namesake := m.held(source)
			m.WriteFile(clitest.StateFile, saved)

			m.write(web{}, source, onDocker)
			m.expectMentions(m.ApplyFails("-refresh=false"), "does not have the revision in state")
			m.expectMentions(m.RunFails("plan"), "move { changed_source = true }")
			m.expectMentions(m.RunFails("destroy", "-auto-approve", "-refresh=false"), "Nothing was removed")
			m.expectUntouched(source, namesake)

			m.write(web{more: "move { changed_source = true }"}, source, onDocker)
			m.Apply()
			m.expectOnly(onDocker)
		})
	}
}

// A CLI that is killed saves no state, which putting the old file back stands for.
func TestAMoveWhoseStateWasLostConverges(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	m.start(web{}, onMarathon)
	saved := m.ReadFile(clitest.StateFile)
	m.failMove(onMarathon, onDocker)

	for _, lostAfter := range []string{"the target was started", "the source was removed"} {
		t.Log("lost after " + lostAfter)
		m.WriteFile(clitest.StateFile, saved)
		m.write(web{}, onMarathon, onDocker)
		m.Apply()
		m.expectArrived(onDocker)
	}
}

func TestAnInterruptedMoveKeepsTheSource(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	source := m.start(web{}, onMarathon)
	m.write(web{more: `rollout { min_healthy_time = "1h" }`}, onMarathon, onDocker)
	m.expectMentions(m.InterruptApply(func() error { return m.checkHealthy(onDocker) }), "Interrupted", "was left as it is")
	m.expectUntouched(onMarathon, source)
	m.Destroy()
	m.expectOnly()
}

// A replacement destroys first, as it does anywhere, and what it destroys is the source.
func TestAReplacementInAMoveRemovesTheSource(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	m.start(web{}, onMarathon)
	m.Run("taint", onMarathon.address())
	m.write(web{}, onMarathon, onDocker)
	m.expectMentions(m.Apply(), "1 added, 0 changed, 1 destroyed")
	m.expectOnly(onDocker)

	m.failMove(onDocker, onMarathon)
	m.write(web{}, onDocker, onMarathon)
	m.Apply("-replace=" + onMarathon.address())
	m.expectArrived(onMarathon)
}
