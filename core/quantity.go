package core

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
)

// Size is a number of bytes.
type Size int64

// Binary units. As in Docker, "m", "MB" and "MiB" all mean MiB.
const (
	KiB Size = units.KiB
	MiB Size = units.MiB
	GiB Size = units.GiB

	maxSize Size = units.PiB
)

// ParseSize reads "512m", "512MiB" or "536870912".
func ParseSize(text string) (Size, error) {
	bytes, err := units.RAMInBytes(text)
	if err != nil || bytes < 0 || Size(bytes) > maxSize {
		return 0, fmt.Errorf(`%q is not a size; write a number and a unit, such as "512MiB" or "2g"`, text)
	}
	return Size(bytes), nil
}

// String uses the largest unit that loses nothing.
func (s Size) String() string {
	for _, unit := range []struct {
		size Size
		name string
	}{{GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}} {
		if s != 0 && s%unit.size == 0 {
			return strconv.FormatInt(int64(s/unit.size), 10) + unit.name
		}
	}
	return strconv.FormatInt(int64(s), 10)
}

// CPUs is an amount of processor in thousandths of a core.
type CPUs int64

// Core is one whole processor core.
const Core CPUs = 1000

// maxCores is set below 200, 250 and 500, which are nearly always meant as MHz or millicores.
const maxCores = 192

// ParseCPUs checks a number of cores that a user wrote.
func ParseCPUs(cores float64) (CPUs, error) {
	switch {
	case cores > maxCores:
		return 0, fmt.Errorf("%g is more than %d cores. The unit is cores, not MHz or millicores: did you mean %g?", cores, maxCores, cores/1000) //nolint:staticcheck,revive // A question to the user.
	case cores != 0 && cores < 0.001:
		return 0, fmt.Errorf("%g is too small; the unit is cores, so write 0.25 for a quarter of one", cores)
	}
	return CPUsOf(cores), nil
}

// CPUsOf rounds a number of cores to the nearest thousandth.
func CPUsOf(cores float64) CPUs { return CPUs(math.Round(cores * float64(Core))) }

// Cores returns the amount in cores.
func (c CPUs) Cores() float64 { return float64(c) / float64(Core) }

// In returns the amount in a backend's unit, of which a core has perCore. With
// perCore at 1000 or more, CPUsIn gives the same amount back.
func (c CPUs) In(perCore int64) int64 { return int64(math.Round(c.Cores() * float64(perCore))) }

// CPUsIn converts from a backend's unit, of which a core has perCore.
func CPUsIn(amount, perCore int64) CPUs { return CPUsOf(float64(amount) / float64(perCore)) }

// ParseDuration reads "90s" or "1m30s".
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 || duration > 365*24*time.Hour {
		return 0, fmt.Errorf(`%q is not a duration of up to a year; write a number and a unit, such as "30s", "5m" or "1h30m"`, text)
	}
	return duration, nil
}

// FormatDuration writes "1m" where the standard library writes "1m0s".
func FormatDuration(duration time.Duration) string {
	text := duration.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func roundUp[T ~int64](value, step T) T {
	if step == 0 || value%step == 0 {
		return value
	}
	return value + step - value%step
}
