package convert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

// MaxSize is the most that a file may hold.
const MaxSize = core.MaxTextSize

// ReadAll reads no more of an input than it takes to refuse it.
func ReadAll(input io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(input, int64(MaxSize)+1))
}

// ReadFile is ReadAll for a file.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

func readText(name string) ([]byte, error) {
	raw, err := ReadFile(name)
	if err != nil {
		return nil, err
	}
	return plainText(raw)
}

// plainText returns UTF-8 with Unix line endings.
func plainText(raw []byte) ([]byte, error) {
	if core.Size(len(raw)) > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %s. Split it", MaxSize)
	}
	text := bytes.ReplaceAll(core.WithoutBOM(raw), []byte("\r\n"), []byte("\n"))
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d: it is not UTF-8, nor UTF-16 with a byte-order mark. Save it as UTF-8", i+1)
		}
	}
	return text, nil
}

var (
	// jsonStart allows for comments, so that the error is about those.
	jsonStart      = regexp.MustCompile(`^(//.*\s*)*[{\[]`)
	jobBlock       = regexp.MustCompile(`(?m)^\s*job\s+("[^"\n]*"|[\w-]+)\s*\{`)
	composeSection = regexp.MustCompile(`(?m)^services:`)
)

// read tells the kind of a file by its content, so that standard input needs no flag.
func (c *conversion) read(ctx context.Context) (_ source, err error) {
	if c.Text, err = plainText(c.Text); err != nil {
		return source{}, err
	}
	trimmed := bytes.TrimSpace(c.Text)
	isJSON := jsonStart.Match(trimmed)
	isHCL := strings.HasSuffix(c.Name, ".hcl") || strings.HasSuffix(c.Name, ".nomad") || jobBlock.Match(c.Text) && !composeSection.Match(c.Text)
	switch {
	case len(trimmed) == 0:
		return source{}, errors.New("it is empty")
	case len(c.Variables) > 0 && (isJSON || !isHCL):
		return source{}, errors.New("--var is only for a Nomad jobspec in HCL. A Compose file takes its variables from the environment and from .env")
	case isJSON:
		return c.readJSON(ctx)
	case isHCL:
		server, err := nomad.Connect(c.Nomad)
		if err != nil {
			return source{}, err
		}
		return c.readJob(ctx, server)
	}
	return c.readCompose(ctx)
}

func (c *conversion) readJSON(ctx context.Context) (source, error) {
	var decoded any
	err := json.Unmarshal(c.Text, &decoded)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return source{}, fmt.Errorf("line %d: it is not valid JSON: %w", 1+bytes.Count(c.Text[:max(0, syntax.Offset-1)], []byte("\n")), err)
	} else if err != nil {
		return source{}, err
	}
	switch object, _ := decoded.(map[string]any); {
	case object["services"] != nil:
		return c.readCompose(ctx)
	case object["Job"] != nil || object["TaskGroups"] != nil:
		return c.readJob(ctx, nil) // Only HCL needs a server.
	}
	workloads, err := marathon.ReadPortable(decoded)
	if err != nil {
		return source{}, fmt.Errorf("%w It has no services or TaskGroups, so it was read as Marathon's JSON", err)
	} else if len(workloads) == 0 {
		return source{}, errors.New("it holds no app")
	}
	return source{Marathon, workloads}, nil
}

func (c *conversion) readJob(ctx context.Context, server *nomad.Jobs) (source, error) {
	parsed, err := nomad.Jobspecs{Jobs: server}.Parse(ctx, core.DocumentInput{Source: string(c.Text), Variables: c.Variables, BaseDir: core.Some(c.Folder)})
	if errors.Is(err, core.ErrUnreachable) {
		return source{}, fmt.Errorf("only a Nomad server can parse HCL. Set NOMAD_ADDR, or give the JSON that `nomad job run -output` prints.\n\n%w", err)
	} else if err != nil {
		return source{}, errors.New(jobspecAdvice.Replace(err.Error()))
	}
	workloads, err := nomad.ReadPortable(parsed)
	return source{Nomad, workloads}, err
}

// jobspecAdvice rewords what is meant for the users of workload_nomad_jobspec.
var jobspecAdvice = strings.NewReplacer("Set it in variables, secret_variables or secret_variables_wo.", "Set it with --var NAME=VALUE.")
