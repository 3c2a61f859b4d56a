package core

import "testing"

func TestAPlanAnnouncesTheRestartThatAnyWriteWouldCause(t *testing.T) {
	a := &Abilities{Effects: map[Field]Effect{FieldImage: Restart, FieldReplicas: Live}}
	last := Workload{Image: "web:1", Replicas: Some(5)}
	scaled, hasty := last, last
	scaled.Replicas, hasty.Wait = Some(3), Some(false)
	for want, written := range map[Effect]Workload{Restart: scaled, StateOnly: hasty} {
		if changes := a.Plan(last, Record{WriteRestarts: true}, written, nil); changes.Effect() != want {
			t.Errorf("got %v, want %v", changes, want)
		}
	}
}
