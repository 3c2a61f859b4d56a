package main

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

// timing is what one piece of work took. cpu counts the CLI and its providers, and not the backend.
type timing struct{ wall, cpu time.Duration }

func (t timing) String() string {
	if t.cpu == 0 {
		return fmt.Sprintf("%.2f s", t.wall.Seconds())
	}
	return fmt.Sprintf("%.2f s (CPU %.2f)", t.wall.Seconds(), t.cpu.Seconds())
}

func timed(work func()) timing {
	start := time.Now()
	work()
	return timing{wall: time.Since(start)}
}

// interleave takes turns, so that a busy moment hits every contender, and returns the median of each.
func interleave(runs int, contenders ...func() timing) []timing {
	taken := make([][]timing, len(contenders))
	for range runs {
		for i, contender := range contenders {
			taken[i] = append(taken[i], contender())
		}
	}
	medians := make([]timing, len(contenders))
	for i, timings := range taken {
		slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = timings[runs/2]
	}
	return medians
}

// table holds the rows so far, in Markdown.
type table []string

func (t table) String() string {
	return "| Work | This provider | Compared with | Result | Target | Met |\n|---|---|---|---|---|---|\n" + strings.Join(t, "\n") + "\n"
}

func (t *table) add(cells ...string) {
	*t = append(*t, "| "+strings.Join(cells, " | ")+" |")
	log.Print((*t)[len(*t)-1])
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

// faster adds a row that compares with the incumbent.
func (t *table) faster(work string, ours, theirs timing, least float64) {
	ratio := theirs.wall.Seconds() / ours.wall.Seconds()
	t.add(work, ours.String(), "kreuzwerker/docker: "+theirs.String(), fmt.Sprintf("%.2fx as fast", ratio), fmt.Sprintf("at least %gx", least), verdict(ratio >= least))
}

// within adds a row that compares with a baseline which may well be quicker.
func (t *table) within(work string, ours timing, baseline string, base timing, most float64) {
	ratio := ours.wall.Seconds() / base.wall.Seconds()
	t.add(work, ours.String(), baseline+": "+base.String(), fmt.Sprintf("%.2fx the time", ratio), fmt.Sprintf("at most %gx", most), verdict(ratio <= most))
}

// under adds a row for a size.
func (t *table) under(what string, bytes int64, megabytes float64) {
	size := float64(bytes) / 1e6
	t.add(what, fmt.Sprintf("%.0f MB", size), "", "", fmt.Sprintf("under %g MB", megabytes), verdict(size < megabytes))
}

// note adds a row that has no target.
func (t *table) note(work string, ours timing) { t.add(work, ours.String(), "", "", "", "") }
