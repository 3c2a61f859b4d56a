package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"terraform-provider-workload/core"
)

const (
	defaultDockerfile = "Dockerfile"
	dockerignore      = ".dockerignore"
	// outsideDockerfile is the name under which a Dockerfile from outside the context is sent.
	outsideDockerfile = ".workload.Dockerfile"
)

// terraformFiles change with every run and hold secrets. A .dockerignore can bring them back with "!".
var terraformFiles = []string{"**/.terraform", "**/*.tfstate", "**/*.tfstate.*", "**/*.tfplan", "**/tfplan"}

// buildContext is a folder, less what it says to ignore.
type buildContext struct {
	root    string
	ignored *patternmatcher.PatternMatcher
	// dockerfile is its name in the archive.
	dockerfile string
	// instructions and ignoreList are always sent. The engine drops each again if ignoreList names it.
	instructions, ignoreList []byte
}

// unreadableContext is a fault on this machine, and not the engine's.
type unreadableContext struct{ error }

// hashBuildContext plans the hash, so that an edited file is a change.
func hashBuildContext(i LocalImage, unknown core.Unknowns) (_ LocalImage, pending core.Unknowns, problems core.Problems) {
	if unknown.Has(fieldBuildContext, fieldDockerfile) {
		return i, core.Unknowns{fieldContextHash}, nil
	}
	if i.Build.Context == "" {
		return i, nil, nil
	}
	hash := sha256.New()
	folder, err := openBuildContext(i.Build)
	if err == nil {
		err = folder.writeTo(hash, false)
	}
	if err != nil {
		problems.Add(fieldBuild, "The build %s.", strings.TrimPrefix(err.Error(), "the build "))
	}
	i.ContextHash = hex.EncodeToString(hash.Sum(nil))
	return i, nil, problems
}

func openBuildContext(b ImageBuild) (*buildContext, error) {
	root, err := filepath.Abs(b.Context)
	if err == nil {
		_, err = os.ReadDir(root)
	}
	if err != nil {
		return nil, fmt.Errorf("the build cannot read its context: %w\n\nSet build.context to a folder on this machine, such as \"${path.module}/app\"", err)
	}
	c := &buildContext{root: root, dockerfile: outsideDockerfile}
	dockerfile := cmp.Or(b.Dockerfile, defaultDockerfile)
	if !filepath.IsAbs(dockerfile) {
		dockerfile = filepath.Join(root, dockerfile)
	}
	if c.instructions, err = core.ReadFile(dockerfile, core.MaxTextSize); err != nil {
		return nil, fmt.Errorf("the build cannot read its Dockerfile: %w\n\nSet build.dockerfile to its path from the context", err)
	}

	// As in BuildKit, a list beside the Dockerfile takes the place of the context's.
	if c.ignoreList, err = core.ReadFile(dockerfile+dockerignore, core.MaxTextSize); errors.Is(err, fs.ErrNotExist) {
		c.ignoreList, err = core.ReadFile(filepath.Join(root, dockerignore), core.MaxTextSize)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the build cannot read its %s: %w", dockerignore, err)
	}
	// Docker would take lines that end in a lone CR for one pattern, and so ignore nothing.
	c.ignoreList = bytes.ReplaceAll(core.WithoutBOM(c.ignoreList), []byte("\r"), []byte("\n"))
	patterns, err := ignorefile.ReadAll(bytes.NewReader(c.ignoreList))
	if err == nil {
		c.ignored, err = patternmatcher.New(slices.Concat(terraformFiles, patterns))
	}
	if err != nil {
		return nil, fmt.Errorf("the build cannot use its %s: %w\n\nCorrect the pattern", dockerignore, err)
	}

	if inside, err := filepath.Rel(root, dockerfile); err == nil && filepath.IsLocal(inside) {
		c.dockerfile = filepath.ToSlash(inside)
	} else {
		c.ignoreList = append(c.ignoreList, "\n"+outsideDockerfile+"\n"+dockerignore+"\n"...)
	}
	return c, nil
}

// writeTo writes the context as a tar archive. Without times, the same files give the same bytes.
func (c *buildContext) writeTo(w io.Writer, withTimes bool) error {
	archive := contextArchive{c, tar.NewWriter(w), withTimes, make([]byte, 64<<10)}
	err := archive.addBytes(c.dockerfile, c.instructions)
	if err == nil && len(c.ignoreList) > 0 {
		err = archive.addBytes(dockerignore, c.ignoreList)
	}
	if err == nil {
		err = archive.addFolder("", patternmatcher.MatchInfo{})
	}
	if err = cmp.Or(err, archive.Close()); err != nil {
		return unreadableContext{fmt.Errorf("the build cannot read its context: %w\n\nMake the file readable, or list it in %s", err, dockerignore)}
	}
	return nil
}

// mayReinclude reports whether a "!" pattern can match something in an ignored folder.
func (c *buildContext) mayReinclude(folder string) bool {
	folder += "/"
	return slices.ContainsFunc(c.ignored.Patterns(), func(p *patternmatcher.Pattern) bool {
		fixed := filepath.ToSlash(p.String())
		wildcard := strings.IndexAny(fixed, `*?[\`)
		if wildcard >= 0 {
			fixed = fixed[:wildcard]
		}
		return p.Exclusion() && (strings.HasPrefix(fixed, folder) || wildcard >= 0 && strings.HasPrefix(folder, fixed))
	})
}

type contextArchive struct {
	*buildContext
	*tar.Writer
	withTimes bool
	buffer    []byte
}

func (a contextArchive) addBytes(name string, content []byte) error {
	if err := a.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := a.Write(content)
	return err
}

func (a contextArchive) addFolder(folder string, matched patternmatcher.MatchInfo) error {
	entries, err := os.ReadDir(filepath.Join(a.root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		ignored, matched, err := a.ignored.MatchesUsingParentResults(name, matched)
		if err == nil && !ignored && name != a.dockerfile && name != dockerignore {
			err = a.addEntry(name, entry)
		}
		if err == nil && entry.IsDir() && (!ignored || a.mayReinclude(name)) {
			err = a.addFolder(name, matched)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addEntry follows no link, and leaves out sockets, pipes and devices. As with `docker build`, root owns everything.
func (a contextArchive) addEntry(name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	source, header := filepath.Join(a.root, name), &tar.Header{Name: name, Mode: int64(info.Mode().Perm())}
	if runtime.GOOS == "windows" {
		// Windows has no execute bit, so the docker CLI sets it on everything.
		header.Mode = header.Mode&0o755 | 0o111
	}
	if a.withTimes {
		header.ModTime = info.ModTime()
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
		return a.WriteHeader(header)
	case fs.ModeSymlink:
		if header.Linkname, err = os.Readlink(source); err != nil {
			return err
		}
		header.Typeflag = tar.TypeSymlink
		return a.WriteHeader(header)
	case 0:
		header.Size = info.Size()
		return a.addFile(header, source)
	}
	return nil
}

func (a contextArchive) addFile(header *tar.Header, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := a.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.CopyBuffer(a.Writer, io.LimitReader(file, header.Size), a.buffer)
	return err
}
