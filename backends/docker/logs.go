package docker

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"terraform-provider-workload/core"
)

// logSource is the client's call for the logs of a container or of a task.
type logSource func(context.Context, string, container.LogsOptions) (io.ReadCloser, error)

func tailLogs(ctx context.Context, source logSource, id string, tty bool) string {
	const maxBytes = 1 << 20
	stream, err := source(ctx, id, container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: strconv.Itoa(core.LogLines)})
	if err != nil {
		return ""
	}
	defer func() { _ = stream.Close() }()
	// Whatever arrived before an error is still worth showing.
	var logs bytes.Buffer
	if limited := io.LimitReader(stream, maxBytes); tty {
		_, _ = logs.ReadFrom(limited)
	} else {
		_, _ = stdcopy.StdCopy(&logs, &logs, limited)
	}
	return logs.String()
}
