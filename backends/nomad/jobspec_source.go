package nomad

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/nomad/api"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-workload/core"
)

// A var file in JSON may have a comment under this key. Ours names the secret variables that it leaves out.
const (
	commentKey  = "//"
	secretsNote = core.ReservedLabelPrefix + "secrets: "
)

// submissionOf is what Nomad shows as the job's source, to anyone who may read the job.
func submissionOf(source core.StoredSource) *api.JobSubmission {
	if isJSON(source.Text) {
		return &api.JobSubmission{Source: source.Text, Format: "json"}
	}
	submission, note := &api.JobSubmission{Source: source.Text, Format: "hcl2"}, map[string]string{}
	if len(source.SecretNames) > 0 {
		note[commentKey] = secretsNote + strings.Join(source.SecretNames, " ")
	}
	if len(source.Variables)+len(note) > 0 {
		submission.Variables = variablesText(source.Variables, note)
	}
	return submission
}

// submission returns nil when a version has none. What there is may belong to another version.
func (j *Jobs) submission(ctx context.Context, id core.ID, version uint64) (*api.JobSubmission, error) {
	var submission api.JobSubmission
	options := query(ctx, id.Namespace)
	options.Params = map[string]string{"version": fmt.Sprint(version)}
	_, err := j.client.Raw().Query(jobPath(id)+"/submission", &submission, options)
	if reply, answered := errors.AsType[api.UnexpectedResponseError](err); answered && reply.StatusCode() == http.StatusNotFound {
		return nil, nil
	} else if err != nil {
		return nil, j.classify(err)
	}
	return &submission, nil
}

// recentSources returns the sources of the versions that Nomad remembers, newest first. The newest proves
// nothing about secrets: a version that came of a stop or an edit has no source, or a copy of the oldest.
func (j *Jobs) recentSources(ctx context.Context, id core.ID, job *api.Job) (sources []core.StoredSource, err error) {
	const trackedVersions = 6
	version := core.ValueOf(job.Version)
	for back := range min(version+1, trackedVersions) {
		if submission, err := j.submission(ctx, id, version-back); err != nil {
			return nil, err
		} else if submission != nil {
			sources = append(sources, sourceOf(submission))
		}
	}
	if names := notedSecretVariables(job); len(names) > 0 && !slices.ContainsFunc(sources, hasSecrets) {
		return []core.StoredSource{forgottenSource(names)}, nil
	}
	return sources, nil
}

func hasSecrets(source core.StoredSource) bool { return len(source.SecretNames) > 0 }

// CheckShowable implements core.SecretGuard. A jobspec may have put its secret variables into any field.
func (j *Jobs) CheckShowable(ctx context.Context, id core.ID) error {
	job, err := j.find(ctx, id)
	if err != nil {
		return err
	}
	sources, err := j.recentSources(ctx, id, job)
	if at := slices.IndexFunc(sources, hasSecrets); at >= 0 {
		return core.Refuse(fmt.Errorf("a jobspec gave it secret variables (%s), whose values workload_nomad_job would show. Use workload_nomad_jobspec, which keeps them hidden",
			strings.Join(sources[at].SecretNames, ", ")))
	}
	return err
}

// typedSecrets names the secret variables and files that workload_nomad_job has put into a job.
func typedSecrets(job *api.Job) (names []string) {
	for _, group := range job.TaskGroups {
		names = append(names, core.NotedSecrets(group.Meta)...)
		for _, task := range group.Tasks {
			for _, template := range task.Templates {
				if path, secret := strings.CutPrefix(core.ValueOf(template.DestPath), secretFiles); secret {
					names = append(names, path)
				}
			}
		}
	}
	return names
}

// Sources implements core.DocumentBackend.
func (j Jobspecs) Sources(ctx context.Context, stored *core.StoredDocument) (sources []core.StoredSource, err error) {
	live, err := core.DecodeAs[*api.Job](stored.Tree)
	if err != nil {
		return nil, err
	}
	if names := typedSecrets(live); len(names) > 0 {
		return nil, fmt.Errorf("workload_nomad_job gave it secrets (%s), whose values a jobspec would show. Import it as workload_nomad_job, or remove them there first",
			strings.Join(names, ", "))
	}
	if sources, err = j.recentSources(ctx, stored.ID, live); err != nil {
		return nil, err
	}
	job := maps.Clone(stored.Tree)
	unwritten := regexp.MustCompile("^(" + bookkeeping + ")$")
	maps.DeleteFunc(job, func(name string, _ any) bool { return unwritten.MatchString(name) })
	text, err := json.Marshal(core.Tree{"Job": withoutNulls(job)})
	return append(sources, core.StoredSource{Text: string(text)}), err
}

// sourceOf leaves out a variable that it cannot read, so that the source then fails to describe the job.
func sourceOf(submission *api.JobSubmission) core.StoredSource {
	source, variables := core.StoredSource{Text: submission.Source}, core.Variables{}
	if decoded, err := decodeTree([]byte(submission.Variables)); err == nil {
		maps.Copy(variables, decoded)
	} else if file, problems := hclsyntax.ParseConfig([]byte(submission.Variables), "", hcl.InitialPos); !problems.HasErrors() {
		for name, attribute := range file.Body.(*hclsyntax.Body).Attributes {
			if value, problems := attribute.Expr.Value(nil); !problems.HasErrors() {
				text, _ := json.Marshal(map[string]ctyjson.SimpleJSONValue{name: {Value: value}})
				decoded, _ := decodeTree(text)
				maps.Copy(variables, decoded)
			}
		}
	}
	for name, value := range submission.VariableFlags {
		variables[name] = value
	}
	if comment, _ := variables[commentKey].(string); strings.HasPrefix(comment, secretsNote) {
		source.SecretNames = strings.Fields(strings.TrimPrefix(comment, secretsNote))
	}
	if delete(variables, commentKey); len(variables) > 0 {
		source.Variables = variables
	}
	return source
}

// withoutNulls keeps zeros, some of which differ from a default.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case core.Tree:
		kept := core.Tree{}
		for name, member := range value {
			if member != nil {
				kept[name] = withoutNulls(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, element := range value {
			kept[i] = withoutNulls(element)
		}
		return kept
	case json.Number:
		// The server writes 1.0 where Terraform would write 1.
		return json.Number(strings.TrimSuffix(string(value), ".0"))
	}
	return value
}
