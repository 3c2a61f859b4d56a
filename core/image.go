package core

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"
)

// Image is an image reference in its shortest complete spelling: "nginx:latest".
type Image string

var imageID = regexp.MustCompile(`^(sha256:)?[a-f0-9]{12,64}$`)

// ParseImage accepts any reference that Docker does.
func ParseImage(text string) (Image, error) {
	if imageID.MatchString(text) {
		return Image(text), nil
	}
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return "", fmt.Errorf(`%q is not an image reference (%w); write one such as "nginx:1.27" or "registry.example.com/shop/web:2"`, text, err)
	}
	return Image(reference.FamiliarString(reference.TagNameOnly(named))), nil
}

// Normalize respells a reference that a backend returned. What does not parse
// is left as it is, so that it shows as drift instead of failing the read.
func (i *Image) Normalize() {
	if parsed, err := ParseImage(string(*i)); err == nil {
		*i = parsed
	}
}

// Unpinned returns "name:tag" for "name:tag@digest", and any other reference as it is.
func (i Image) Unpinned() Image {
	name, _, pinned := strings.Cut(string(i), "@")
	if pinned && strings.Contains(name[strings.LastIndex(name, "/")+1:], ":") {
		return Image(name)
	}
	return i
}
