package cleanup

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/opencontainers/go-digest"
	"k8s.io/apimachinery/pkg/util/sets"

	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/fault"
	"quartet.dev/image-builder/internal/registry"
	"quartet.dev/model/v1alpha1"
)

const maxPushes = 3

// Gate keeps Builds and deletions apart. A Build either enters first, and then nothing is deleted from its repositories
// until the cluster has been listed again, or it waits and sees what the deletion left. A nil Gate is always open.
type Gate struct {
	settings buildpod.Settings

	mutex   sync.Mutex
	entered sets.Set[name.Repository]
	// held is the repository of the deletion under way, at the end of which released is closed.
	held     name.Repository
	released chan struct{}
}

// NewGate returns an open gate.
func NewGate(settings buildpod.Settings) *Gate {
	return &Gate{settings: settings, entered: sets.New[name.Repository]()}
}

// Enter must come before a Build's requests to a registry.
func (g *Gate) Enter(ctx context.Context, build *v1alpha1.Build) error {
	if g == nil || build.Status.Phase.Finished() {
		return nil
	}
	repositories := repositoriesOf(build, g.settings)
	g.mutex.Lock()
	g.entered.Insert(repositories...)
	waits, released := slices.Contains(repositories, g.held), g.released
	g.mutex.Unlock()
	if !waits {
		return nil
	}
	select {
	case <-released:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hold closes the gate of a repository for one deletion, unless a Build has entered it.
func (g *Gate) hold(repository name.Repository) (release func(), held bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.entered.Has(repository) {
		return nil, false
	}
	g.held, g.released = repository, make(chan struct{})
	return func() {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		g.held = name.Repository{}
		close(g.released)
	}, true
}

// reset returns the repositories that were entered, and forgets them. The lists that follow show those Builds.
func (g *Gate) reset() sets.Set[name.Repository] {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	entered := g.entered
	g.entered = sets.New[name.Repository]()
	return entered
}

// Push pushes a Build's image under its tag. No gate holds back another installation, which may be deleting the same
// digest. So if the repository has the image and such tags, a tag must outlast CleanupWait. From then on it stops that
// sweep, and one more push brings back any of an index's images that went meanwhile.
func (g *Gate) Push(ctx context.Context, c *registry.Client, tag name.Tag, manifest remote.Taggable) error {
	if g == nil || !mayHave(ctx, c, tag.Context(), manifest) || !g.mayBeShared(ctx, c, tag.Context()) {
		return c.Push(ctx, tag, manifest)
	}
	for range maxPushes {
		if err := c.Push(ctx, tag, manifest); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(v1alpha1.CleanupWait):
		}
		if _, err := c.Get(ctx, tag.Name()); err == nil {
			// Under a tag that exists, a push would not look for an index's images.
			return c.Push(ctx, tag.Context().Tag("again-"+tag.TagStr()), manifest)
		} else if fault.Reason(err) != v1alpha1.ReasonImageNotFound {
			return err
		}
	}
	return fault.New(v1alpha1.ReasonRegistryUnavailable, "%s was deleted after each of %d pushes", tag, maxPushes)
}

// mayHave reports whether a repository has a manifest or one that it lists, or cannot say now.
func mayHave(ctx context.Context, c *registry.Client, repository name.Repository, manifest remote.Taggable) bool {
	raw, err := manifest.RawManifest()
	if err != nil {
		return true
	}
	digests := []string{digest.FromBytes(raw).String()}
	if index, err := v1.ParseIndexManifest(bytes.NewReader(raw)); err == nil {
		for _, child := range index.Manifests {
			digests = append(digests, child.Digest.String())
		}
	}
	// It logs in once for all.
	puller, err := remote.NewPuller(c.Direct(ctx)...)
	return err != nil || slices.ContainsFunc(digests, func(part string) bool {
		_, err := puller.Head(ctx, repository.Digest(part))
		return !refused(err)
	})
}

func (g *Gate) mayBeShared(ctx context.Context, c *registry.Client, repository name.Repository) bool {
	tags, err := remote.List(repository, c.Direct(ctx)...)
	if err != nil {
		return !refused(err)
	}
	return slices.ContainsFunc(tags, func(tag string) bool {
		owner := v1alpha1.TagOwner(tag)
		return owner != "" && owner != g.settings.Installation
	})
}
