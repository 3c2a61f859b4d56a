package core_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"terraform-provider-workload/core"
)

func TestAReplyThatWasPackedUnaskedIsUnpackedEvenIfEmpty(t *testing.T) {
	for _, text := range []string{"job", ""} {
		var body bytes.Buffer
		if packer := gzip.NewWriter(&body); text != "" {
			_, _ = io.WriteString(packer, text)
			_ = packer.Close()
		}
		reply, err := core.LimitReplies(core.Transport(func(*http.Request) (*http.Response, error) {
			return &http.Response{Header: http.Header{"Content-Encoding": {"gzip"}}, Body: io.NopCloser(&body)}, nil
		})).RoundTrip(httptest.NewRequest(http.MethodDelete, "/", nil))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		got, err := io.ReadAll(reply.Body)
		if _ = reply.Body.Close(); string(got) != text || err != nil || reply.Header.Get("Content-Encoding") != "" {
			t.Errorf("%q was read as %q, %v, with the header %v", text, got, err, reply.Header)
		}
	}
}
