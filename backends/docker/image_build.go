package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/pkg/jsonmessage"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
)

// build streams the context to the engine, so that its size does not matter to memory.
func (l LocalImages) build(ctx context.Context, want LocalImage) error {
	folder, err := openBuildContext(want.Build)
	if err != nil {
		return err
	}
	logins, err := l.AllCredentials()
	if err != nil {
		return err
	}
	args := map[string]*string{}
	for name, value := range want.Build.Args {
		args[name] = &value
	}

	upload, archive := io.Pipe()
	defer func() { _ = upload.Close() }()
	go func() { archive.CloseWithError(folder.writeTo(archive, true)) }()
	response, err := l.API.ImageBuild(ctx, upload, build.ImageBuildOptions{
		Version: build.BuilderV1, Tags: []string{string(want.Name)}, Platform: want.Platform, Dockerfile: folder.dockerfile,
		BuildArgs: args, Target: want.Build.Target, Labels: want.Build.Labels, NetworkMode: want.Build.Network,
		NoCache: want.Build.NoCache, PullParent: want.Build.Pull, AuthConfigs: logins, Remove: true, ForceRemove: true,
	})
	if unreadable, local := errors.AsType[unreadableContext](err); local {
		return unreadable
	} else if err != nil {
		return l.Classify(err)
	}
	defer func() { _ = response.Body.Close() }()

	// A build that fails has already answered 200, and says so in the stream.
	var output outputTail
	if err := jsonmessage.DisplayJSONMessagesStream(response.Body, &output, 0, false, nil); err != nil {
		return fmt.Errorf("the build failed: %w\n\nLast lines of its output:\n%s", err, core.LastLogLines(output.text()))
	}
	return nil
}

// credentialsIn goes by the look of each argument, as Terraform does not tell a provider which values are sensitive.
func credentialsIn(args map[string]string) (texts []string) {
	for name, value := range args {
		for _, span := range credential.In(name, value) {
			texts = append(texts, value[span.Start:span.End])
		}
	}
	return texts
}

// outputTail keeps the end of what is written to it.
type outputTail struct{ kept []byte }

func (t *outputTail) Write(p []byte) (int, error) {
	const enough = 32 << 10
	if t.kept = append(t.kept, p...); len(t.kept) > 2*enough {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-enough:])]
	}
	return len(p), nil
}

// text is without the colour that the engine gives to standard error.
func (t *outputTail) text() string {
	return strings.NewReplacer("\x1b[91m", "", "\x1b[0m", "").Replace(string(t.kept))
}
