package build

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/image-builder/internal/bases"
	"quartet.dev/image-builder/internal/git"
	"quartet.dev/image-builder/internal/inputs"
	"quartet.dev/image-builder/internal/jobs"
	"quartet.dev/image-builder/internal/output"
	"quartet.dev/model/v1alpha1"
)

// lookupTimeout bounds one poll or check.
const lookupTimeout = time.Minute

// runJobs starts those of a plan's jobs that have not been started, and forgets all others of the Build. The jobs keep
// the Build, so it must not change.
func (r *reconciler) runJobs(build *v1alpha1.Build, wanted []job) {
	owner := r.jobOwner(build)
	var names []string
	for _, j := range wanted {
		names = append(names, j.name())
		r.startJob(owner, build, j)
	}
	r.jobs.Forget(owner.NamespacedName, names...)
}

func (r *reconciler) startJob(owner jobs.Owner, build *v1alpha1.Build, j job) {
	switch j.kind {
	case resolveInputs:
		jobs.Start(r.jobs, owner, j.name(), func(ctx context.Context) (inputs.Resolved, error) { return inputs.Resolve(ctx, r.access, build) })
	case reuseImage:
		jobs.Start(r.jobs, owner, j.name(), func(ctx context.Context) (*v1alpha1.ImageFacts, error) {
			return output.Adopt(ctx, r.access, build, j.twin)
		})
	case makeImage:
		jobs.Start(r.jobs, owner, j.name(), func(ctx context.Context) (madeImage, error) { return r.makeImage(ctx, build) })
	case pollGit:
		r.startLookup(owner, j, func(ctx context.Context) (string, error) { return r.access.LatestCommit(ctx, build) })
	case checkImage:
		r.startLookup(owner, j, func(ctx context.Context) (string, error) { return "", output.Check(ctx, r.access, build) })
	case checkBases:
		owner.Lane = "base checks " + r.servers(build)
		jobs.Start(r.jobs, owner, j.name(), func(ctx context.Context) (bases.Result, error) {
			return r.checker.Check(ctx, build, baseRequest(build)), nil
		})
	}
}

func (r *reconciler) startLookup(owner jobs.Owner, j job, look func(context.Context) (commit string, err error)) {
	jobs.Start(r.jobs, owner, j.name(), func(ctx context.Context) (lookup, error) {
		ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		commit, err := look(ctx)
		return lookup{commit, err, r.Clock.Now()}, nil
	})
}

func (r *reconciler) makeImage(ctx context.Context, build *v1alpha1.Build) (made madeImage, err error) {
	switch {
	case inPods(build):
		made.facts, err = output.Join(ctx, r.access, build)
		made.inputsChanged = err == nil && !inputs.Unchanged(ctx, r.access, build)
	case rebases(build):
		made.facts, err = r.rebaser.Rebase(ctx, build)
	case onlyLooksUp(build):
		made.facts, err = output.Prebuilt(ctx, r.access, build)
	default:
		made.facts, err = output.Lay(ctx, r.access, build)
	}
	return made, err
}

// jobOwner puts a Build's jobs in a lane with those of its namespace that talk to the same servers. Work on bases has
// lanes of its own, so no developer's job waits for it. All namespaces share those, which bounds the memory of a wave.
func (r *reconciler) jobOwner(build *v1alpha1.Build) jobs.Owner {
	owner := jobs.Owner{NamespacedName: client.ObjectKeyFromObject(build), UID: build.UID, Lane: build.Namespace, Priority: priorityOf(build)}
	if build.Spec.BaseUpdate != nil && !build.Status.Phase.Finished() {
		owner.Lane = "base updates"
	}
	owner.Lane += " " + r.servers(build)
	return owner
}

// servers names those that a Build's jobs talk to.
func (r *reconciler) servers(build *v1alpha1.Build) string {
	spec := &build.Spec
	images := []string{spec.Source.Image, spec.Source.Archive, spec.Destination}
	if spec.BaseUpdate != nil {
		images = append(images, spec.BaseUpdate.Image, spec.BaseUpdate.Archive)
	}
	for _, base := range slices.Concat(bases.Wanted(build), build.Status.Bases) {
		images = append(images, base.Name)
	}
	if spec.Build.Layer != nil {
		images = append(images, spec.Build.Layer.Base)
	}
	if spec.Method() == v1alpha1.MethodBuildpacks {
		images = append(images, r.access.BuilderOf(build))
	}
	hosts := sets.New[string]()
	for _, image := range images {
		if reference, err := name.ParseReference(image); err == nil {
			hosts.Insert(reference.Context().RegistryStr())
		}
	}
	if spec.Source.Git != nil {
		hosts.Insert(git.Host(spec.Source.Git.URL))
	}
	return strings.Join(sets.List(hosts), " ")
}
