package main

import (
	"bytes"
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// provider is one of the two that are timed.
type provider struct{ source, version string }

var (
	ours   = provider{"terraform.local/local/workload", "0.0.1"}
	theirs = provider{"registry.terraform.io/kreuzwerker/docker", "4.2.0"}
)

//go:embed configs
var configs embed.FS

// bench is one run.
type bench struct {
	table
	// root is inside the lab's own folder, and so goes with the lab.
	root, binaries, cli string
	socket, image       string
	runs                int
}

func fromLab(variable string) string {
	value := os.Getenv(variable)
	if value == "" {
		log.Fatalf("%s is not set. The benchmarks need the lab: run make bench", variable)
	}
	return value
}

func newBench(binaries, cli string, runs int) *bench {
	socket := strings.TrimPrefix(fromLab("LAB_DOCKER_HOST"), "unix://")
	b := &bench{
		root: filepath.Join(filepath.Dir(socket), "bench"), binaries: must(filepath.Abs(binaries)), cli: cli,
		socket: socket, image: fromLab("LAB_REGISTRY") + "/lab/web:1", runs: max(runs, 1),
	}
	b.offer(ours, filepath.Join(b.binaries, "terraform-provider-workload"))
	b.offer(theirs, fromLab("LAB_KREUZWERKER_4"))
	write(filepath.Join(b.root, "cli.tfrc"), fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(b.root, "mirror")))
	return b
}

func (b *bench) binaryOf(p provider) string {
	return filepath.Join(b.root, "mirror", p.source, p.version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+path.Base(p.source)+"_v"+p.version)
}

// offer copies a provider into the mirror, where the CLI hashes it on every command as it does a user's.
func (b *bench) offer(p provider, binary string) {
	write(b.binaryOf(p), string(must(os.ReadFile(binary))))
	check(os.Chmod(b.binaryOf(p), 0o700))
}

func (b *bench) binarySize() {
	b.under("The stripped binary", must(os.Stat(b.binaryOf(ours))).Size(), 40)
}

func write(file, content string) {
	check(os.MkdirAll(filepath.Dir(file), 0o700))
	check(os.WriteFile(file, []byte(content), 0o600))
}

// folder is an initialised root module.
type folder struct {
	cli, dir string
	env      []string
}

// folder sets up a file of configs. Its variables are name, image and size, and edition, which changes every workload.
func (b *bench) folder(p provider, config string, size int) folder {
	name := fmt.Sprintf("%s-%d", strings.ReplaceAll(config, "_", "-"), size)
	f := folder{b.cli, filepath.Join(b.root, name), []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.root, "TF_CLI_CONFIG_FILE=" + filepath.Join(b.root, "cli.tfrc"),
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
		"DOCKER_HOST=unix://" + b.socket, "NOMAD_ADDR=" + fromLab("LAB_NOMAD_ADDR"),
	}}
	f.write("main.tf", configText(config))
	f.write("variables.tf", fmt.Sprintf(configText("variables"), path.Base(p.source), p.source, name, b.image, size))
	check(os.RemoveAll(filepath.Join(f.dir, ".terraform.lock.hcl"))) // The provider may have been built again.
	f.run("init")
	return f
}

func configText(name string) string {
	return string(must(configs.ReadFile("configs/" + name + ".hcl")))
}

func (f folder) name() string { return filepath.Base(f.dir) }

func (f folder) write(name, content string) { write(filepath.Join(f.dir, name), content) }

// with returns the same folder with one more variable in its environment.
func (f folder) with(variable, value string) folder {
	f.env = append(slices.Clip(f.env), variable+"="+value)
	return f
}

func (f folder) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = f.dir, f.env
	return command
}

// finish runs a command, which must succeed.
func finish(command *exec.Cmd) timing {
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	took := timed(func() {
		if err := command.Run(); err != nil {
			log.Fatalf("%s in %s: %v\n%s", command, command.Dir, err, output.Bytes()[max(0, output.Len()-4000):])
		}
	})
	took.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return took
}

func (f folder) run(args ...string) timing { return finish(f.command(f.cli, args...)) }

// plan fails unless there is nothing to change.
func (f folder) plan() timing { return f.run("plan", "-detailed-exitcode") }

func (f folder) apply() timing { return f.run("apply", "-auto-approve") }

func (f folder) destroy() timing { return f.run("destroy", "-auto-approve") }

// applied returns the folder once its workloads exist.
func (f folder) applied() folder {
	f.apply()
	return f
}
