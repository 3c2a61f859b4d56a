package core

import "testing"

func TestOnlyARestartMayCancelAnUnfinishedRollout(t *testing.T) {
	a := &Abilities{Effects: map[Field]Effect{FieldImage: Restart, FieldReplicas: Live}}
	last := Workload{Image: "web:1", Replicas: Some(5), Wait: Some(false)}
	scaled, upgraded := last, last
	scaled.Replicas, upgraded.Image = Some(3), "web:2"
	for want, written := range map[bool]Workload{false: scaled, true: upgraded} {
		changes := a.changesToWrite(&Observed{Workload: last, last: last}, written, a.ForCreate(written), a.Plan(last, Record{}, written, nil))
		if len(changes) == 0 || changes.Has(FieldUnfinished) != want {
			t.Errorf("%v may cancel it: want %t", changes, want)
		}
	}
}
