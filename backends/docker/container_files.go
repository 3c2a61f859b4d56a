package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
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
		file, err := c.download(ctx, held.ID, note.Path)
		if err != nil {
			return nil, err
		}
		if file != nil {
			files = append(files, core.File{Path: note.Path, Permissions: core.Some(note.Permissions), UID: note.UID, GID: note.GID, Secret: note.Secret, Data: file.Data})
		}
	}
	return files, nil
}

// overwritten is what a container's mounts hold at the paths that files are about to be written to.
type overwritten struct {
	files  []core.File
	absent []string
}

// backUp saves what a swap's files overwrite in mounts, which outlive the new container.
func (c Containers) backUp(ctx context.Context, id string, files []core.File) (saved overwritten, err error) {
	if len(files) == 0 {
		return saved, nil
	}
	held, err := c.inspect(ctx, id)
	if err != nil {
		return saved, err
	}
	for _, file := range files {
		if !slices.ContainsFunc(held.Mounts, func(m container.MountPoint) bool { return core.Path(m.Destination).Contains(file.Path) }) {
			continue
		}
		switch present, err := c.download(ctx, id, file.Path); {
		case err != nil:
			return saved, err
		case present == nil:
			saved.absent = append(saved.absent, string(file.Path))
		case core.Size(len(present.Data)) > core.MaxFileSize:
			return saved, fmt.Errorf("its mount holds a file at %s that is too large to put back if the update fails. Move it, or choose another path", file.Path)
		default:
			saved.files = append(saved.files, *present)
		}
	}
	return saved, nil
}

// download returns nil if no regular file is there.
func (c Containers) download(ctx context.Context, id string, path core.Path) (_ *core.File, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot read its file %s: %w", path, c.Classify(err))
		}
	}()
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
	header, err := archive.Next()
	if err != nil {
		return nil, err
	}
	// One byte past the limit is enough to differ from anything that was written.
	data, err := io.ReadAll(io.LimitReader(archive, int64(core.MaxFileSize)+1))
	return &core.File{Path: path, Permissions: core.Some(core.Permissions(header.Mode & 0o7777)), UID: header.Uid, GID: header.Gid, Data: data}, err
}
