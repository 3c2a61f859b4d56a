package marathon

import (
	"fmt"
	"math"

	"terraform-provider-workload/core"
)

// strategyLabel notes "PARALLELISM/INSTANCES". Marathon stores fractions of the
// count, which no longer give the parallelism back once the app is scaled.
const strategyLabel = core.ReservedLabelPrefix + "parallelism"

// strategyFor aims between two counts, so that Marathon's rounding (up for the
// healthy tasks, down for the extra ones) lands on the right one.
func strategyFor(order core.RolloutOrder, parallelism, instances int) upgradeStrategy {
	share := 1.0
	if parallelism > 0 && parallelism < instances {
		share = (float64(parallelism) + 0.5) / float64(instances)
	}
	if order == core.StopFirst {
		return upgradeStrategy{MinimumHealthCapacity: 1 - share}
	}
	return upgradeStrategy{MinimumHealthCapacity: 1, MaximumOverCapacity: share}
}

// exactStrategy is the note for a strategy that marathon.upgrade gave.
const exactStrategy = "exact"

func writeStrategy(labels map[string]string, w core.Workload, instances int) upgradeStrategy {
	if upgrade := settingsOf(w).Upgrade; upgrade != (Upgrade{}) {
		labels[strategyLabel] = exactStrategy
		return upgradeStrategy{upgrade.MinimumHealthCapacity.Value, upgrade.MaximumOverCapacity.Value}
	}
	labels[strategyLabel] = fmt.Sprintf("%d/%d", w.Rollout.Parallelism.Value, instances)
	return strategyFor(w.Rollout.Order, w.Rollout.Parallelism.Value, instances)
}

// readStrategy reports the strategy both as a rollout and as fractions. The form that it was not written in is compared only if it is asked for.
func readStrategy(held app, o *core.Observed, s, inherited *Settings) {
	strategy := held.UpgradeStrategy
	s.Upgrade = Upgrade{core.Some(strategy.MinimumHealthCapacity), core.Some(strategy.MaximumOverCapacity)}
	switch noted := held.Labels[strategyLabel]; noted {
	case exactStrategy:
	case "":
		o.Workload.Rollout, o.Inherited.Rollout = rolloutOf(held), rolloutOf(held)
		if strategy == (upgradeStrategy{1, 1}) {
			inherited.Upgrade = s.Upgrade
		}
	default:
		o.Workload.Rollout, inherited.Upgrade = rolloutOf(held), s.Upgrade
	}
}

func orderOf(strategy upgradeStrategy) core.RolloutOrder {
	if strategy.MinimumHealthCapacity < 1 {
		return core.StopFirst
	}
	return core.StartFirst
}

// notedStrategy returns the noted parallelism, if the app still has the strategy that was written for it.
func notedStrategy(held app) (parallelism int, current bool) {
	var instances int
	_, err := fmt.Sscanf(held.Labels[strategyLabel], "%d/%d", &parallelism, &instances)
	return parallelism, err == nil && strategyFor(orderOf(held.UpgradeStrategy), parallelism, instances) == held.UpgradeStrategy
}

func rolloutOf(held app) core.Rollout {
	strategy, instances := held.UpgradeStrategy, float64(held.Instances)
	order := orderOf(strategy)
	parallelism, noted := notedStrategy(held)
	switch {
	case noted:
	case strategy.MinimumHealthCapacity == 0 || order == core.StartFirst && strategy.MaximumOverCapacity == 1:
		parallelism = 0
	case order == core.StopFirst:
		// Marathon always makes room for one.
		parallelism = max(1, int(instances-math.Ceil(instances*strategy.MinimumHealthCapacity)))
	default:
		parallelism = max(1, int(instances*strategy.MaximumOverCapacity))
	}
	return core.Rollout{Parallelism: core.Some(parallelism), Order: order}
}
