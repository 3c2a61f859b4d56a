package core

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

// File is a file block. Its canonical form says what the bytes are by SHA256 or
// SecretVersion, and not how they were given.
type File struct {
	Path            Path                  `field:"path,required"`
	Content         Optional[string]      `field:"content"`
	ContentBase64   Optional[string]      `field:"content_base64"`
	Source          string                `field:"source"`
	SecretContent   Optional[string]      `field:"secret_content,sensitive"`
	SecretContentWO Optional[string]      `field:"secret_content_wo,writeonly"`
	SecretVersion   string                `field:"secret_content_wo_version"`
	Permissions     Optional[Permissions] `field:"permissions"`
	UID             int                   `field:"uid"`
	GID             int                   `field:"gid"`
	SHA256          string                `field:"sha256,computed"`

	// Between the core and a backend, these stand for all ways of giving the bytes.

	// Data is nil only where a backend cannot read a secret back.
	Data   []byte
	Secret bool
	// Kept tells a backend that the bytes are those that it already holds.
	Kept bool
}

// Default permissions. A secret's are Docker's own, which a container that is not root can read.
const (
	DefaultFilePermissions   Permissions = 0o644
	DefaultSecretPermissions Permissions = 0o444
)

func (f File) isSecret() bool {
	return f.Secret || f.SecretContent.Set || f.SecretContentWO.Set || f.SecretVersion != ""
}

func (f File) defaultPermissions() Optional[Permissions] {
	if f.isSecret() {
		return Some(DefaultSecretPermissions)
	}
	return Some(DefaultFilePermissions)
}

// bytes returns the file's content, or nil if this form does not hold it.
func (f File) bytes() []byte {
	if f.ContentBase64.Set {
		decoded, _ := base64.StdEncoding.DecodeString(f.ContentBase64.Value) // Validate has checked it.
		return decoded
	}
	if text := cmp.Or(f.Content, f.SecretContent, f.SecretContentWO); text.Set {
		return []byte(text.Value)
	}
	return f.Data
}

func digestOf(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}

func (f File) canonical() File {
	canonical := File{
		Path: f.Path, Permissions: cmp.Or(f.Permissions, f.defaultPermissions()), UID: f.UID, GID: f.GID,
		Secret: f.isSecret(), SecretVersion: f.SecretVersion, SHA256: f.SHA256,
	}
	if data := f.bytes(); f.SHA256 == "" && f.SecretVersion == "" && data != nil {
		canonical.SHA256 = digestOf(data)
	}
	return canonical
}

func (f File) sameBytes(other File) bool {
	a, b := f.canonical(), other.canonical()
	return a.Secret == b.Secret && a.SecretVersion == b.SecretVersion && a.SHA256 == b.SHA256
}

func canonicalFiles(written []File) (files []File) {
	for _, file := range written {
		files = append(files, file.canonical())
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

func filesByPath(files []File) map[Path]File {
	byPath := make(map[Path]File, len(files))
	for _, file := range files {
		byPath[file.Path] = file
	}
	return byPath
}

// asWritten spells a live file as a block. A secret's content is left out.
func (f File) asWritten() File {
	block := File{Path: f.Path, Permissions: f.Permissions, UID: f.UID, GID: f.GID}
	UnsetIf(&block.Permissions, f.defaultPermissions())
	switch {
	case f.Secret:
	case IsText(f.Data):
		block.Content = Some(string(f.Data))
	default:
		block.ContentBase64 = Some(base64.StdEncoding.EncodeToString(f.Data))
	}
	return block
}

// ReadsLocalFiles reports whether the workload can change while its configuration does not.
func (w Workload) ReadsLocalFiles() bool {
	return slices.ContainsFunc(w.Files, func(f File) bool { return f.Source != "" })
}

// WithSources returns w with each source file read and hashed. A file that comes with its digest keeps it, as
// ignore_changes gives it that of an earlier apply. Its source is then only a fallback, and may be gone.
func (a *Abilities) WithSources(w Workload) (Workload, Problems) {
	var problems Problems
	w.Files = slices.Clone(w.Files)
	for i, file := range w.Files {
		if file.Source == "" {
			w.Files[i].SHA256 = ""
			continue
		}
		data, err := ReadFile(file.Source, a.MaxFileSize)
		if file.SHA256 != "" {
			w.Files[i].Data = data
			continue
		}
		if _, large := errors.AsType[fileTooLarge](err); large {
			problems.AddAt("file.source", i, "%v, which is the most that a %s can take. Put it in the image or a mount.", err, a.Noun)
		} else if err != nil {
			problems.AddAt("file.source", i, "Cannot read the file: %v. The path is relative to Terraform's working folder; use path.module for a module's own files.", err)
		}
		w.Files[i].Data, w.Files[i].SHA256 = data, digestOf(data)
	}
	return w, problems
}

func (a *Abilities) validateFiles(w Workload, unknown Unknowns, problems *Problems) {
	paths := map[Path]bool{}
	for i, file := range w.Files {
		given := countTrue(file.Content.Set, file.ContentBase64.Set, file.Source != "", file.SecretContent.Set, file.SecretContentWO.Set)
		_, notBase64 := base64.StdEncoding.DecodeString(file.ContentBase64.Value)
		switch {
		case file.Path == "/" || file.Path != "" && paths[file.Path]:
			problems.AddAt("file.path", i, "%s is the root, or another file's path. Give each file a path of its own.", file.Path)
		case given > 1 || given == 0 && !unknown.Has(FieldFile):
			problems.AddAt(FieldFile, i, "A file block needs exactly one of content, content_base64, source, secret_content and secret_content_wo.")
		case notBase64 != nil:
			problems.AddAt("file.content_base64", i, "It is not base64 (%v). Use filebase64() or base64encode(), or content for text.", notBase64)
		case given == 1 && file.SecretContentWO.Set != (file.SecretVersion != "") && !unknown.Has("file.secret_content_wo_version"):
			problems.AddAt(FieldFile, i, "secret_content_wo and secret_content_wo_version go together, as %s. Set both or neither.", WriteOnlyReason)
		case Size(len(file.bytes())) > a.MaxFileSize:
			problems.AddAt(FieldFile, i, "The file is larger than the %s that a %s can take. Put it in the image or a mount.", a.MaxFileSize, a.Noun)
		}
		paths[file.Path] = true
	}
}

// Contains reports whether other is p, or lies beneath it.
func (p Path) Contains(other Path) bool {
	return other == p || strings.HasPrefix(string(other), string(p)+"/")
}

func countTrue(conditions ...bool) (count int) {
	for _, condition := range conditions {
		if condition {
			count++
		}
	}
	return count
}
