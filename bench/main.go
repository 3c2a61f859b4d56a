// Command bench times the same work through this provider, through kreuzwerker/docker and
// through the bare API, and prints a Markdown table. Run it with make bench.
//
// It works only in a lab, and keeps its folders there. In a lab that stays up, a second run finds its fixtures made.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"
)

// benchmark is a piece of work that prints one or more rows.
type benchmark struct {
	name string
	run  func(*bench)
}

// targets is in an order that lets the first ones run on an empty engine.
var targets = []benchmark{
	{"one", (*bench).planOneContainer},
	{"stack", (*bench).stack},
	{"job", (*bench).nomadJob},
	{"wide", (*bench).wideWorkloads},
	{"many", (*bench).manyResources},
	{"create", (*bench).createContainers},
	{"plan", (*bench).planContainers},
	{"marathon", (*bench).planMarathon},
	{"nomad", (*bench).planNomad},
	{"size", (*bench).binarySize},
}

// others have no target, and run only when they are named.
var others = []benchmark{
	{"other", (*bench).otherCommands},
}

func main() {
	log.SetFlags(0)
	binaries := flag.String("bin", "bin", "the `folder` that make build wrote")
	cli := flag.String("cli", os.Getenv("LAB_TERRAFORM"), "the `path` of terraform or tofu")
	runs := flag.Int("runs", 5, "how often a short command is timed")
	flag.Parse()

	chosen := choose(flag.Args())
	b := newBench(*binaries, *cli, *runs)
	for _, each := range chosen {
		start := time.Now()
		each.run(b)
		log.Printf("%s took %.0f s", each.name, time.Since(start).Seconds())
	}
	fmt.Print(b.table)
}

func choose(names []string) []benchmark {
	if len(names) == 0 {
		return targets
	}
	all := slices.Concat(targets, others)
	var known []string
	for _, each := range all {
		known = append(known, each.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			log.Fatalf("there is no benchmark %q; choose among %v", name, known)
		}
	}
	return slices.DeleteFunc(all, func(each benchmark) bool { return !slices.Contains(names, each.name) })
}

// check ends the run at the first failure, as later figures would mean nothing. The lab takes the leftovers with it.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
