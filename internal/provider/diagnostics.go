package provider

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-workload/core"
)

func (r *workloadResource) subject(id core.ID) string {
	return fmt.Sprintf("%s %q", r.abilities().Noun, r.abilities().FormatID(id))
}

func (r *workloadResource) report(problems core.Problems, diags *diag.Diagnostics) {
	for _, problem := range problems {
		diags.AddAttributeError(r.body().Path(problem), "Invalid "+string(problem.Field), problem.Message)
	}
}

func (r *workloadResource) failureDiag(operation string, id core.ID, err error) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Cannot "+operation+" "+r.subject(id), prose(err))
}

func (r *workloadResource) notRefreshedDiag(id core.ID, err error) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Workload not checked for drift",
		fmt.Sprintf("%s The plan takes %s to be as it was last seen.", prose(err), r.subject(id)))
}

var notInIdentifier = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func (r *workloadResource) existsDiag(id core.ID) diag.Diagnostic {
	label := notInIdentifier.ReplaceAllString(id.Name, "_")
	if !unicode.IsLetter(rune(label[0])) {
		label = "_" + label
	}
	return diag.NewErrorDiagnostic(r.subject(id)+" already exists", fmt.Sprintf(`It was left as it is. To manage it here, add this block, with this resource's address after "to":

  import {
    to = %s.%s
    id = %s
  }

The other likely cause is create_before_destroy, on this resource or on one that depends on it: two workloads cannot have one name. Updates need no such setting.`,
		r.typeName, label, quoteHCL(r.abilities().FormatID(id))))
}

// quoteHCL keeps text from being read as a template.
func quoteHCL(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(text))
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
