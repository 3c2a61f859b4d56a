package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// RolloutStep updates one workload that uses a supporting object.
type RolloutStep struct {
	// Subject names the workload in messages: "service web".
	Subject string
	// Write is called again after ErrConflict. After ErrNotFound the workload is skipped.
	Write func() (Deployment, error)
}

// RollOut updates workloads one by one, waiting for each as its own update would.
// When one fails, it and all before it are restored. The hidden texts stay out of the error.
func RollOut(ctx context.Context, steps []RolloutStep, hidden []string) error {
	secrets := secretTexts(hidden)
	var made []Deployment
	var subjects []string
	for _, step := range steps {
		deployment, err := retryConflicts(ctx, step.Write)
		if deployment == nil && errors.Is(err, ErrNotFound) {
			continue
		}
		if err == nil {
			err = (&watch{minHealthyTime: time.Second, secrets: secrets}).await(ctx, deployment)
		}
		if err == nil {
			made, subjects = append(made, deployment), append(subjects, step.Subject)
			continue
		}

		err = fmt.Errorf("%s did not take the new version: %w", step.Subject, explainEnd(ctx, err))
		if deployment != nil {
			_, err = undo(ctx, deployment, "", err, secrets)
		}
		for i, earlier := range slices.Backward(made) {
			_, err = undo(ctx, earlier, "", fmt.Errorf("%w\n\nThe update of %s has to be undone too", err, subjects[i]), secrets)
		}
		// The kind of a workload's failure says nothing about the object, so it is dropped.
		return errors.New(secrets.redact(err.Error()))
	}
	var faults []error
	for _, deployment := range made {
		faults = append(faults, deployment.Keep(context.WithoutCancel(ctx)))
	}
	return errors.Join(faults...)
}
