package core

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// The limits on what the provider reads, which docs/behaviour.md lists. A backend's own are in its Abilities.
const (
	// MaxFileSize bounds a file block where the backend has no lower limit. Each refresh reads the file back.
	MaxFileSize = 64 * MiB
	// MaxTextSize bounds a jobspec with its files, Marathon's JSON, and local settings such as a Dockerfile or a certificate.
	MaxTextSize = 8 * MiB
	// MaxHCLSize bounds a jobspec's own text in HCL, whose lexer takes a hundred bytes for each token. Nomad stores half as much.
	MaxHCLSize = 2 * MiB
	// MaxReplySize is well above the list of all workloads on a large cluster. It counts decompressed bytes.
	MaxReplySize = 256 * MiB
	// MaxNesting bounds the depth of a document, and MaxOperators its expressions, as parsers recurse on both.
	MaxNesting   = 100
	MaxOperators = 10000
	// maxPorts is the most ports that one workload's ranges may hold.
	maxPorts = 20000
)

// ErrTooDeep refuses a document that is nested beyond MaxNesting.
var ErrTooDeep = fmt.Errorf("it is nested more than %d levels deep. Look for brackets that are not closed", MaxNesting)

// CheckJSONNesting leaves every other fault to the parser.
func CheckJSONNesting(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for depth := 0; depth <= MaxNesting; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return nil //nolint:nilerr // The text has ended, or is not JSON.
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
	}
	return ErrTooDeep
}

// ReadFile reads a regular file of up to limit bytes.
func ReadFile(name string, limit Size) ([]byte, error) {
	tooLarge := fileTooLarge{name, limit}
	// Opening a pipe would block, so the kind is checked first.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	} else if err == nil && Size(info.Size()) > limit {
		return nil, tooLarge
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A file may grow, or misreport its size.
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if Size(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

type fileTooLarge struct {
	name  string
	limit Size
}

func (e fileTooLarge) Error() string { return fmt.Sprintf("%s is larger than %s", e.name, e.limit) }
