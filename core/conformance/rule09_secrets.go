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
		{name: "AVariableThatBecomesSecretArrivesAndStaysHidden", run: variableBecomesSecret},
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

func variableBecomesSecret(f *fixture) {
	f.WriteFile("secret.tf", `variable "token" { sensitive = true }`)
	f.Setenv("TF_VAR_token", Secret)
	before, after := body{"env": `{ TOKEN = "plain" }`}, body{"secret_env": `{ TOKEN = var.token }`}
	if f.AtLeast(clitest.WriteOnly) {
		before = before.with(body{"secret_env_wo": `{ OTHER = "kept" }`, "secret_env_wo_version": "1"})
		after = body{"secret_env_wo": `{ OTHER = "kept", TOKEN = var.token }`, "secret_env_wo_version": "1"}
	}
	f.deploy(before)
	earlier := f.ReadFile(clitest.StateFile)
	expect(f, "the variable", f.deploy(after).Env["TOKEN"], Secret)
	f.ExpectEmptyPlan()

	// This is the state that an apply leaves which is killed after its write.
	f.WriteFile(clitest.StateFile, earlier)
	if all := f.Apply("-refresh-only") + f.ReadFile(clitest.StateFile); revealsSecret(all) {
		f.t.Errorf("a refresh reveals the secret:\n%s", all)
	}
	expect(f, "the variable that is plain again", f.deploy(before).Env["TOKEN"], "plain")
	f.ExpectEmptyPlan()
}
