package nomad

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Parse implements core.DocumentBackend.
func (j Jobspecs) Parse(ctx context.Context, input core.DocumentInput) (*core.ParsedDocument, error) {
	source := readHCL(input)
	if core.Size(len(source.expanded)) > core.MaxTextSize {
		return nil, fmt.Errorf("with the files that it reads, it is larger than %s. Put large files in the image, or use an artifact block", core.MaxTextSize)
	}
	var text []byte
	var err error
	if isJSON(source.expanded) {
		source.declared = map[string]bool{}
		text, err = unwrapJob(source.expanded)
	} else {
		text, err = j.parseHCL(ctx, source, input)
	}
	if err != nil {
		return nil, err
	}
	parsed, unknown, err := documentOf(text, input.Namespace)
	if err != nil {
		return nil, err
	}
	if isJSON(source.expanded) && len(unknown) > 0 {
		parsed.Warnings = append(parsed.Warnings, "The provider does not know these members, and Nomad silently drops those that it does not know either: "+strings.Join(unknown, ", ")+".")
	}
	parsed.Unrepeatable = source.unrepeatable
	parsed.Source = core.StoredSource{Text: source.expanded, Variables: input.Variables, SecretNames: slices.Sorted(maps.Keys(input.Secrets))}
	for _, name := range append(slices.Sorted(maps.Keys(input.Variables)), parsed.Source.SecretNames...) {
		if source.declared != nil && !source.declared[name] {
			parsed.Warnings = append(parsed.Warnings, fmt.Sprintf("The jobspec declares no variable %q, so its value is not used.", name))
		}
	}
	return parsed, nil
}

func isJSON(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "{") }

// variablesText is a var file in JSON, in which text is never a template.
func variablesText(variables core.Variables, secrets map[string]string) string {
	all := make(map[string]any, len(variables)+len(secrets))
	maps.Copy(all, variables)
	for name, value := range secrets {
		all[name] = value
	}
	text, _ := json.MarshalIndent(all, "", "  ") // They were decoded from JSON.
	return string(text)
}

var parserPosition = regexp.MustCompile(`input\.hcl:(\d+),[\d,-]+`)

func (j Jobspecs) parseHCL(ctx context.Context, source hclSource, input core.DocumentInput) ([]byte, error) {
	var text json.RawMessage
	request := api.JobsParseRequest{JobHCL: source.expanded, Variables: variablesText(input.Variables, input.Secrets)}
	// The namespace only says where the token's right to parse is looked up.
	_, err := j.client.Raw().Write("/v1/jobs/parse", request, &text, write(ctx, cmp.Or(input.Namespace, source.namespace, api.DefaultNamespace)))
	reply, answered := errors.AsType[api.UnexpectedResponseError](err)
	switch {
	case !answered || reply.StatusCode() != http.StatusBadRequest:
		return text, j.classify(err)
	case strings.Contains(reply.Body(), "filesystem function disabled") && len(source.fileErrors) > 0:
		return nil, errors.Join(source.fileErrors...)
	}
	message := strings.TrimPrefix(strings.TrimSpace(reply.Body()), "Failed to parse job: ")
	message = strings.ReplaceAll(parserPosition.ReplaceAllString(message, "line $1"), "<nil>: ", "")
	if strings.Contains(message, "Unset variable") {
		message += "\n\nSet it in variables, secret_variables or secret_variables_wo."
	}
	if strings.Contains(message, "filesystem function disabled") {
		message += "\n\nOf the functions on paths, a jobspec can use file(), filebase64() and fileexists(). " +
			"Call any other, such as abspath(), in Terraform, and pass the result in variables."
	}
	return nil, errors.New(message)
}

// unwrapJob takes a job either bare or as `nomad job inspect` prints it.
func unwrapJob(source string) ([]byte, error) {
	var typed struct {
		*api.Job
		Wrapped *api.Job `json:"Job"`
	}
	err := json.Unmarshal([]byte(source), &typed)
	line := func(offset int64) int { return 1 + strings.Count(source[:max(0, offset-1)], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: it is not valid JSON: %w", line(syntax.Offset), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(mismatch.Value, " ")
		return nil, fmt.Errorf("line %d: %s cannot be this %s; Nomad's API takes %s there", line(mismatch.Offset), mismatch.Field, kind, mismatch.Type)
	} else if err != nil || typed.Wrapped == nil {
		return []byte(source), err
	}
	var wrapper struct{ Job json.RawMessage }
	err = json.Unmarshal([]byte(source), &wrapper)
	return wrapper.Job, err
}

// documentOf checks a job's identity, and fills in its defaults. It also names the members that the library does not know.
func documentOf(text []byte, namespace string) (_ *core.ParsedDocument, unknown []string, err error) {
	var job api.Job
	if err := json.Unmarshal(text, &job); err != nil {
		return nil, nil, err
	}
	id := core.ID{Name: cmp.Or(core.ValueOf(job.ID), core.ValueOf(job.Name)), Namespace: cmp.Or(core.ValueOf(job.Namespace), namespace, api.DefaultNamespace)}
	switch {
	case id.Name == "" || len(job.TaskGroups) == 0:
		return nil, nil, errors.New("a job needs an ID and at least one group. In JSON, that is ID and TaskGroups, as `nomad job run -output` prints them")
	case namespace != "" && namespace != id.Namespace:
		return nil, nil, fmt.Errorf("namespace is %q, but the jobspec says %q. Remove one of them", namespace, id.Namespace)
	}
	// The rules for an ID are those of the typed job.
	if problems := Abilities().Validate(core.Workload{Name: id.Name, Namespace: id.Namespace, Image: "none"}, nil); len(problems) > 0 {
		return nil, nil, errors.New(problems[0].Message)
	}

	parsed := &core.ParsedDocument{ID: id, Job: runsToCompletion(&job) && !launchesChildren(&job)}
	// To Nomad, "global" stands for whichever region is asked.
	if region := core.ValueOf(job.Region); region != api.GlobalRegion {
		parsed.Region = region
	}
	job.ID, job.Namespace = &id.Name, &id.Namespace
	if err = canonicalize(&job); err == nil {
		parsed.Tree, unknown, err = treeOf(&job, text)
	}
	return parsed, unknown, err
}
