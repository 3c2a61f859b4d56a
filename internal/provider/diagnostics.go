package provider

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
)

// diagnostics words the failures of one type of resource.
type diagnostics struct {
	resourceType string
	noun         func() string
	formatID     func(core.ID) string
}

func (d diagnostics) subject(id core.ID) string {
	return fmt.Sprintf("%s %q", d.noun(), d.formatID(id))
}

func reportProblems(problems core.Problems, locate func(core.Problem) path.Path, diags *diag.Diagnostics) {
	for _, problem := range problems {
		diags.AddAttributeError(locate(problem), "Invalid "+string(problem.Field), problem.Message)
	}
}

// clashes returns what is wrong with the configuration of an update, and was not with its state. Terraform validates
// the configuration as written, and only then mixes in the values that ignore_changes keeps.
func clashes(changes core.Changes, validate func(tftypes.Value) core.Problems, config, state tftypes.Value) (problems core.Problems) {
	// A replacement is planned once more, and then nothing is ignored.
	if effect := changes.Effect(); effect <= core.StateOnly || effect == core.Replace {
		return nil
	}
	for _, problem := range validate(config) {
		// After an import, ignoring the version of a write-only value is the way to leave that value as it is.
		if !strings.Contains(problem.Message, core.WriteOnlyReason) && !slices.Contains(validate(state), problem) {
			problems.AddAt(problem.Field, problem.Index, "%s\n\nThe configuration is valid as written, but not with the values that ignore_changes keeps.", problem.Message)
		}
	}
	return problems
}

func (r *workloadResource) report(problems core.Problems, diags *diag.Diagnostics) {
	reportProblems(problems, r.body().Path, diags)
}

func (d diagnostics) failureDiag(operation string, id core.ID, err error) diag.Diagnostic {
	failure := diag.NewErrorDiagnostic("Cannot "+operation+" "+d.subject(id), prose(core.WithAdvice(err)))
	field := core.ConcernOf(err)
	if field == "" {
		return failure
	}
	at := path.Empty()
	for name := range strings.SplitSeq(string(field), ".") {
		at = at.AtName(name)
	}
	return diag.WithPath(at, failure)
}

// refreshDiag only warns while the provider block is not yet known, as the plan can go on without the refresh.
func (d diagnostics) refreshDiag(id core.ID, err error) diag.Diagnostic {
	if errors.Is(err, errSettingsUnknown) {
		return d.notRefreshedDiag(id, err)
	}
	return d.failureDiag("read", id, err)
}

func (d diagnostics) notRefreshedDiag(id core.ID, err error) diag.Diagnostic {
	return diag.NewWarningDiagnostic(d.noun()+" not checked for drift",
		fmt.Sprintf("%s The plan takes %s to be as it was last seen.", prose(err), d.subject(id)))
}

var notInIdentifier = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func (d diagnostics) existsDiag(id core.ID) diag.Diagnostic {
	label := notInIdentifier.ReplaceAllString(id.Name, "_")
	if !unicode.IsLetter(rune(label[0])) {
		label = "_" + label
	}
	return diag.NewErrorDiagnostic(d.subject(id)+" already exists", fmt.Sprintf(`It was left as it is. To manage it here, add this block, with this resource's address after "to":

  import {
    to = %s.%s
    id = %s
  }

The other likely cause is create_before_destroy, on this resource or on one that depends on it: two objects cannot have one name. Updates need no such setting.`,
		d.resourceType, label, hcltext.Quote(d.formatID(id))))
}

// prose turns an error's text into sentences. An indented last line is a quotation, and stays as it is.
func prose(err error) string {
	text := err.Error()
	first, size := utf8.DecodeRuneInString(text)
	text = string(unicode.ToUpper(first)) + text[size:]
	if lastLine := text[strings.LastIndex(text, "\n")+1:]; !strings.HasPrefix(lastLine, " ") && !strings.HasSuffix(lastLine, ".") {
		text += "."
	}
	return text
}
