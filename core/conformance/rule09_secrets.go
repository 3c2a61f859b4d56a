package conformance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-workload/internal/clitest"
)

// Rule 9: secrets stay secret.
func secretCases(traits Traits) []testCase {
	return []testCase{
		{name: "CredentialsAreSentButNeverShown", run: credentialsStaySecret, omit: traits.Connection.Credentials == nil},
		{name: "PasswordInAnAddressIsNeverShown", run: addressPasswordStaysSecret},
	}
}

const traceFile = "trace.log"

func (f *fixture) trace() {
	f.Setenv("TF_LOG", "trace")
	f.Setenv("TF_LOG_PATH", f.Path(traceFile))
}

var secretForms = []string{Secret, base64.StdEncoding.EncodeToString([]byte(Username + ":" + Secret))}

func revealsSecret(text string) bool {
	return slices.ContainsFunc(secretForms, func(form string) bool { return strings.Contains(text, form) })
}

func (f *fixture) expectSecretKept() {
	f.t.Helper()
	log := f.ReadFile(traceFile)
	if !strings.Contains(log, "tf_rpc=ApplyResourceChange") {
		f.t.Error("the log has no lines from the provider")
	}
	for place, text := range map[string]string{"output": f.Transcript(), "state": f.ReadFile(clitest.StateFile), "log": log} {
		for line := range strings.Lines(text) {
			if revealsSecret(line) {
				f.t.Errorf("the %s reveals the secret: %s", place, line)
			}
		}
	}
}

func credentialsStaySecret(f *fixture) {
	f.trace()
	proxy := f.connectThroughProxy()
	f.deploy()
	for _, request := range proxy.take() {
		if !revealsSecret(fmt.Sprint(request.Header)) {
			f.t.Errorf("%s %s was sent without the credentials", request.Method, request.URL.Path)
		}
	}
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusBadRequest} {
		proxy.refuse(status)
		f.ApplyFails()
	}
	f.connect(quote(f.unusedAddress()))
	f.ApplyFails()
	f.expectSecretKept()
}

// addressPasswordStaysSecret holds whether the backend uses such a password or refuses it.
func addressPasswordStaysSecret(f *fixture) {
	f.trace()
	withPassword := func(address string) string { return strings.Replace(address, "://", "://"+Username+":"+Secret+"@", 1) }
	denying := f.newProxy()
	denying.refuse(http.StatusForbidden)
	f.write()

	f.configureProvider(nil, nil)
	for _, address := range []string{denying.address, f.unusedAddress(), denying.address + "-no-port"} {
		f.Setenv(f.traits.Connection.Variable, withPassword(address))
		f.expectMentions(f.ApplyFails(), f.traits.Connection.Variable)
	}
	f.configureProvider(nil, map[string]string{f.traits.Connection.Attribute: withPassword(denying.address)})
	f.ApplyFails()
	f.expectSecretKept()
}
