package docker

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// Docker knows only commands, so http and tcp checks are scripts that use what
// the image has. The port and path are arguments, never part of the script, and
// the name in $0 marks a check as ours whatever the script's text.
const (
	httpProbe  = "workload-http"
	httpScript = `url="http://127.0.0.1:$1$2"; ` +
		`if command -v curl >/dev/null; then exec curl -fsSg --noproxy '*' -o /dev/null "$url"; ` +
		`elif command -v wget >/dev/null; then http_proxy= exec wget -q -O /dev/null "$url"; ` +
		`elif command -v nc >/dev/null; then printf 'GET %s HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' "$2" | nc 127.0.0.1 "$1" | ` +
		`{ read -r _ status _; echo "GET $url: ${status:-no answer}"; case $status in 2??|3??) ;; *) exit 1;; esac; }; ` +
		`else echo "an http check needs wget, curl or nc in the image, and it has none: use health.command"; exit 1; fi`

	tcpProbe  = "workload-tcp"
	tcpScript = `if command -v nc >/dev/null; then nc -w 1 127.0.0.1 "$1" </dev/null >/dev/null; ` +
		`elif command -v bash >/dev/null; then bash -c ': </dev/tcp/127.0.0.1/"$0"' "$1"; ` +
		`elif command -v curl >/dev/null; then curl -s -m 1 --noproxy '*' -o /dev/null "http://127.0.0.1:$1"; [ $? -ne 7 ]; ` +
		`elif command -v wget >/dev/null; then said=$(http_proxy= LC_ALL=C wget -O /dev/null "http://127.0.0.1:$1" 2>&1) || ` +
		`case $said in *connected*|*HTTP/*|*header*|*response*) ;; *) false;; esac; ` +
		`else echo "a tcp check needs nc, bash, curl or wget in the image, and it has none: use health.command"; exit 1; ` +
		`fi || { echo "nothing accepts connections on port $1"; exit 1; }`
)

// What the engine uses for a health setting that is zero.
const (
	engineHealthTime    = 30 * time.Second
	engineHealthRetries = 3
)

// shortestTime stands for zero where the engine would take zero as "use the default".
const shortestTime = time.Millisecond

func nonZeroTime(length time.Duration) time.Duration { return max(length, shortestTime) }

func zeroedTime(length time.Duration) time.Duration {
	if length <= shortestTime {
		return 0
	}
	return length
}

// toHealthConfig leaves the check disabled if held, which may be nil, has it so.
func toHealthConfig(checks []core.HealthCheck, held *container.HealthConfig) *container.HealthConfig {
	if len(checks) == 0 {
		if isDisabled(held) {
			return held
		}
		return nil
	}
	check := checks[0]
	command, port := check.Command, strconv.Itoa(check.Port.Number)
	switch {
	case check.HTTP != "":
		command = append(core.ShellCommand(httpScript), httpProbe, port, check.HTTP)
	case check.TCP:
		command = append(core.ShellCommand(tcpScript), tcpProbe, port)
	}
	return &container.HealthConfig{
		Test:     slices.Concat([]string{"CMD"}, command),
		Interval: check.Interval, Timeout: check.Timeout, Retries: check.Retries.Value,
		StartPeriod: nonZeroTime(check.StartPeriod.Value), StartInterval: check.StartInterval,
	}
}

func isDisabled(config *container.HealthConfig) bool {
	return config != nil && slices.Equal(config.Test, []string{"NONE"})
}

func fromHealthConfig(config *container.HealthConfig) []core.HealthCheck {
	if config == nil || len(config.Test) < 2 {
		return nil
	}
	check := probeOf(config.Test[1:])
	if config.Test[0] == "CMD-SHELL" {
		check = core.HealthCheck{Command: core.ShellCommand(config.Test[1])}
	}
	check.Interval = cmp.Or(config.Interval, engineHealthTime)
	check.Timeout = cmp.Or(config.Timeout, engineHealthTime)
	check.Retries = core.Some(cmp.Or(config.Retries, engineHealthRetries))
	check.StartPeriod = core.Some(zeroedTime(config.StartPeriod))
	check.StartInterval = config.StartInterval
	return []core.HealthCheck{check}
}

func probeOf(command []string) core.HealthCheck {
	if len(command) >= 5 {
		arguments := command[3:] // After the shell and its script.
		port, err := core.ParsePortRef(arguments[1])
		switch {
		case err == nil && arguments[0] == httpProbe && len(arguments) == 3:
			return core.HealthCheck{HTTP: arguments[2], Port: port}
		case err == nil && arguments[0] == tcpProbe && len(arguments) == 2:
			return core.HealthCheck{TCP: true, Port: port}
		}
	}
	return core.HealthCheck{Command: command}
}

// whenUnhealthy returns a container's state without the probes after the one that used up its retries.
// Swarm stops the container then, and a probe that the stop cuts short says nothing about the check.
func whenUnhealthy(held container.InspectResponse) *container.State {
	health := core.ValueOf(held.State.Health)
	late := health.FailingStreak - cmp.Or(core.ValueOf(held.Config.Healthcheck).Retries, engineHealthRetries)
	if late > 0 && len(health.Log) > 0 {
		health.Log = health.Log[:max(len(health.Log)-late, 1)]
	}
	return &container.State{Health: &health}
}

// lastCheckOutput returns what a container's health check last printed, if it failed.
func lastCheckOutput(state *container.State) string {
	if state == nil || state.Health == nil || len(state.Health.Log) == 0 {
		return ""
	}
	last := state.Health.Log[len(state.Health.Log)-1]
	if last == nil || last.ExitCode == 0 {
		return ""
	}
	return cmp.Or(last.Output, "exit code "+strconv.Itoa(last.ExitCode))
}
