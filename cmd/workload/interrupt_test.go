package main

import (
	"os"
	"os/exec"
	"os/signal"
	"testing"
)

func TestAnInterruptEndsAConvertThatWaitsForInput(t *testing.T) {
	const asCommand = "WORKLOAD_TEST_AS_COMMAND"
	if os.Getenv(asCommand) != "" {
		os.Args = []string{"workload", "convert", "--to", "nomad", "-"}
		main()
	}
	// A child inherits an ignored signal, as under a shell's "&", but not a handled one.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, os.Interrupt)
	defer signal.Stop(handled)

	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), asCommand+"=1")
	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		_, err = stdin.Write(make([]byte, 2<<20)) // No pipe holds this much, so the command is reading.
	}
	if err == nil {
		err = command.Process.Signal(os.Interrupt)
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.Exited() {
		t.Errorf("the interrupt did not end it: %v", err)
	}
}
