package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// filesLabel lists the files that were put into a container, and holds nothing of their content.
const filesLabel = core.ReservedLabelPrefix + "files"

// notedFile has the owner and mode as they were written: many images' entrypoints change them at each start.
type notedFile struct {
	Path        core.Path        `json:"path"`
	Permissions core.Permissions `json:"mode"`
	UID         int              `json:"uid,omitempty"`
	GID         int              `json:"gid,omitempty"`
	Secret      bool             `json:"secret,omitempty"`
}

func noteFiles(labels map[string]string, files []core.File) {
	var notes []notedFile
	for _, file := range files {
		notes = append(notes, notedFile{file.Path, file.Permissions.Value, file.UID, file.GID, file.Secret})
	}
	if len(notes) > 0 {
		text, _ := json.Marshal(notes) // Strings and numbers always encode.
		labels[filesLabel] = string(text)
	}
}

// upload copies files into a container that need not be running. The engine creates missing folders.
func (c Containers) upload(ctx context.Context, id string, files []core.File) error {
	if len(files) == 0 {
		return nil
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, file := range files {
		err := writer.WriteHeader(&tar.Header{
			Name: strings.TrimPrefix(string(file.Path), "/"), Size: int64(len(file.Data)),
			Mode: int64(file.Permissions.Value), Uid: file.UID, Gid: file.GID, ModTime: time.Now(),
		})
		if err == nil {
			_, err = writer.Write(file.Data)
		}
		if err != nil {
			return fmt.Errorf("cannot pack %s: %w", file.Path, err)
		}
	}
	if err := errors.Join(writer.Close(), c.Classify(c.API.CopyToContainer(ctx, id, "/", &archive, container.CopyToContainerOptions{}))); err != nil {
		return fmt.Errorf("its files could not be put in: %w", err)
	}
	return nil
}

// files reads back the noted files that are still there.
func (c Containers) files(ctx context.Context, held container.InspectResponse) (files []core.File, err error) {
	var notes []notedFile
	_ = json.Unmarshal([]byte(held.Config.Labels[filesLabel]), &notes) // No note, or a damaged one, names nothing.
	for _, note := range notes {
		data, err := c.download(ctx, held.ID, note.Path)
		if err != nil {
			return nil, fmt.Errorf("cannot read its file %s: %w", note.Path, c.Classify(err))
		}
		if data != nil {
			files = append(files, core.File{Path: note.Path, Permissions: core.Some(note.Permissions), UID: note.UID, GID: note.GID, Secret: note.Secret, Data: data})
		}
	}
	return files, nil
}

// download returns nil if no regular file is there.
func (c Containers) download(ctx context.Context, id string, path core.Path) ([]byte, error) {
	stream, stat, err := c.API.CopyFromContainer(ctx, id, string(path))
	if errdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer stream.Close()
	if !stat.Mode.IsRegular() {
		return nil, nil
	}
	archive := tar.NewReader(stream)
	if _, err := archive.Next(); err != nil {
		return nil, err
	}
	// One byte past the limit is enough to differ from anything that was written.
	return io.ReadAll(io.LimitReader(archive, int64(maxContainerFile)+1))
}
