package docker

import (
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"terraform-provider-workload/core"
)

// LocalImage is an image on an engine, under one reference.
type LocalImage struct {
	ID            string            `field:"id,computed" doc:"The image's reference, which is also its import ID."`
	Name          core.Image        `field:"name,required" doc:"The reference to pull, or to give the built image."`
	Platform      string            `field:"platform" doc:"The platform to pull or build for, such as linux/arm64. Defaults to the engine's."`
	Triggers      map[string]string `field:"triggers" doc:"Any values. Changing one pulls or builds the image again."`
	Build         ImageBuild        `field:"build" doc:"Builds the image in place of pulling it. Any change builds it again."`
	Push          bool              `field:"push" doc:"Whether to push the image to its registry after each build."`
	KeepOnDestroy bool              `field:"keep_on_destroy"`
	Timeouts      core.Timeouts     `field:"timeouts"`

	ContextHash string `field:"context_hash,computed,planned" doc:"The SHA-256 of the build context and the Dockerfile. A change builds the image again."`
	ImageID     string `field:"image_id,computed" doc:"The image's ID on this engine. A container that uses it follows the image in one apply."`
	RepoDigest  string `field:"repo_digest,computed" doc:"REPOSITORY@DIGEST, which any node can pull. It is null for a build that was not pushed."`
}

// ImageBuild says how an image is built.
type ImageBuild struct {
	Context    string            `field:"context" doc:"The folder to build from, less what its .dockerignore lists. The block needs it."`
	Dockerfile string            `field:"dockerfile" doc:"The Dockerfile's path, absolute or from the context. Defaults to Dockerfile."`
	Args       map[string]string `field:"args" doc:"Values for the Dockerfile's ARG instructions. They show in the image's history."`
	Target     string            `field:"target" doc:"The stage to build. Defaults to the last."`
	Labels     map[string]string `field:"labels" doc:"Labels for the image."`
	Network    string            `field:"network" doc:"The network that RUN instructions use."`
	NoCache    bool              `field:"no_cache" doc:"Whether every instruction runs again on each build."`
	Pull       bool              `field:"pull" doc:"Whether each build looks for newer base images."`
}

const (
	fieldBuild        core.Field = "build"
	fieldBuildContext core.Field = "build.context"
	fieldDockerfile   core.Field = "build.dockerfile"
	fieldContextHash  core.Field = "context_hash"
	fieldPlatform     core.Field = "platform"
	fieldPush         core.Field = "push"
)

// ImageKind describes an image. Even a new name is an update, since containers still run the old image while the new one arrives.
func ImageKind() *core.ObjectKind[LocalImage] {
	return &core.ObjectKind[LocalImage]{
		Noun: "Docker image",
		Effects: map[core.Field]core.Effect{
			core.FieldName: core.Restart, fieldPlatform: core.Restart, core.FieldTriggers: core.Restart,
			fieldBuild: core.Restart, fieldContextHash: core.Restart, fieldPush: core.Restart,
		},
		Unreadable: []core.Field{fieldPlatform, core.FieldTriggers, fieldBuild, fieldPush},
		Defaults:   LocalImage{Build: ImageBuild{Dockerfile: defaultDockerfile}},
		Check:      checkLocalImage,
		Prepare:    hashBuildContext,
		Seen: func(live, last LocalImage) LocalImage {
			// The reference has been given to another image, of which neither is known.
			if live.ImageID != last.ImageID {
				live.ContextHash, live.Platform = "", ""
			}
			return live
		},
		Needless: func(prior, want LocalImage, changed core.Field) bool {
			// A checkout that has moved has the same hash.
			return changed == fieldPush && !want.Push || changed == fieldBuildContext && prior.ContextHash == want.ContextHash
		},
	}
}

var (
	platformSyntax = regexp.MustCompile(`^[a-z0-9_]+(/[a-z0-9_.]+){0,2}$`)
	imageIDSyntax  = regexp.MustCompile(`^(sha256:)?[a-f0-9]{12,64}$`)
)

func checkLocalImage(i LocalImage, unknown core.Unknowns) (problems core.Problems) {
	b, builds := i.Build, i.Build.Context != "" || unknown.Has(fieldBuildContext)
	if imageIDSyntax.MatchString(string(i.Name)) {
		problems.Add(core.FieldName, `%q is an image's ID, which can be neither pulled nor built. Write a reference such as "nginx:1.27".`, i.Name)
	}
	if i.Platform != "" && !platformSyntax.MatchString(i.Platform) {
		problems.Add(fieldPlatform, `%q is not a platform. Write one such as "linux/amd64" or "linux/arm/v7".`, i.Platform)
	}
	if !builds && (b.Dockerfile+b.Target+b.Network != "" || len(b.Args)+len(b.Labels) > 0 || b.NoCache || b.Pull) {
		problems.Add(fieldBuildContext, "A build needs a folder to build from. Set context.")
	}
	if builds && strings.Contains(string(i.Name), "@") {
		problems.Add(core.FieldName, "A built image's digest cannot be chosen. Leave it out of the name.")
	}
	if i.Push && !builds {
		problems.Add(fieldPush, "Only a built image is pushed. Add a build block, or remove push.")
	}
	return problems
}

// repoDigestOf picks, from all that an image has, the digest in the repository of name.
func repoDigestOf(name core.Image, repoDigests []string) string {
	named, err := reference.ParseNormalizedNamed(string(name))
	if err != nil {
		return ""
	}
	if pinned, ok := named.(reference.Digested); ok {
		return reference.FamiliarName(named) + "@" + pinned.Digest().String()
	}
	for _, candidate := range repoDigests {
		if other, err := reference.ParseNormalizedNamed(candidate); err == nil && other.Name() == named.Name() {
			return reference.FamiliarString(other)
		}
	}
	return ""
}
