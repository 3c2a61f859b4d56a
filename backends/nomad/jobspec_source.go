package nomad

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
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

// storedSubmission returns nil when there is none to be had. What there is may belong to another version.
func (j Jobspecs) storedSubmission(ctx context.Context, stored *core.StoredDocument) *api.JobSubmission {
	var submission api.JobSubmission
	options := query(ctx, stored.ID.Namespace)
	options.Params = map[string]string{"version": fmt.Sprint(stored.Tree["Version"])}
	if _, err := j.client.Raw().Query(jobPath(stored.ID)+"/submission", &submission, options); err != nil {
		return nil
	}
	return &submission
}

// Sources implements core.DocumentBackend.
func (j Jobspecs) Sources(ctx context.Context, stored *core.StoredDocument) (sources []core.StoredSource, err error) {
	if submission := j.storedSubmission(ctx, stored); submission != nil {
		sources = append(sources, sourceOf(submission))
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
