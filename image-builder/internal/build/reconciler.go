// Package build reconciles Builds.
//
// observe.go has all the reads, and apply.go all the writes. Between them decide, a pure function, takes a Build through
// its steps: it resolves its inputs, takes the image of a twin if it has one, and otherwise makes the image, inside the
// controller or in pods once the queue admits it. Whatever talks to a registry or a git server is a job, which runs
// beside the reconciler and wakes it.
package build

import (
	"context"
	"errors"
	"time"

	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/image-builder/internal/access"
	"quartet.dev/image-builder/internal/bases"
	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/cleanup"
	"quartet.dev/image-builder/internal/jobs"
	"quartet.dev/image-builder/internal/output"
	"quartet.dev/model/v1alpha1"
)

// +kubebuilder:rbac:groups=quartet.dev,resources=builds,verbs=list;watch;patch;delete
// +kubebuilder:rbac:groups=quartet.dev,resources=builds/status;builds/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=list;create;update;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=get
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Settings are the operator's.
type Settings struct {
	buildpod.Settings
	MaxRunning        int
	HistoryLimit      int
	TTL               time.Duration
	Clock             clock.PassiveClock
	Cleanup           *cleanup.Gate
	BaseCheckInterval time.Duration

	// started is when this process began to reconcile.
	started time.Time
}

type reconciler struct {
	Settings
	client client.Client
	// live reads what is too seldom needed to cache, and what the cache may not have yet.
	live       client.Reader
	events     events.EventRecorder
	access     *access.Reader
	jobs       *jobs.Runner
	checker    *bases.Checker
	rebaser    *output.Rebaser
	admissions admissions
	// wakeFirst puts a Build at the front of the work queue.
	wakeFirst func(build client.ObjectKey)
}

// errStale ends a reconcile that was working from an outdated cache.
var errStale = errors.New("the cache is behind")

// Reconcile takes a Build as far as it can go now, and reports where it is.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	build := &v1alpha1.Build{}
	if err := r.client.Get(ctx, request.NamespacedName, build); err != nil || build.DeletionTimestamp != nil || !ours(build) {
		r.jobs.Forget(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	// Otherwise each later look would keep the priority of this one.
	result := ctrl.Result{Priority: new(priorityOf(build))}
	switch requeueAt, err := r.reconcile(ctx, build, r.Clock.Now()); {
	case errors.Is(err, errStale):
		// The event that brings the cache up to date usually comes first.
		result.RequeueAfter = time.Second
	case err != nil:
		return result, err
	case !requeueAt.IsZero():
		result.RequeueAfter = max(requeueAt.Sub(r.Clock.Now()), time.Millisecond)
	}
	return result, nil
}

// reconcile never assumes that a write will succeed. After a plan's writes the Build is decided again, on their results,
// until a plan has none left. No write is sent twice, so that ends.
func (r *reconciler) reconcile(ctx context.Context, build *v1alpha1.Build, now time.Time) (requeueAt time.Time, err error) {
	seen, next, err := r.firstPlan(ctx, build, now)
	for err == nil && len(next.writes) > 0 {
		if err = r.apply(ctx, next.writes, seen.sent); err == nil {
			next = decide(seen, r.Settings, now)
		}
	}
	if err != nil {
		return time.Time{}, err
	}

	planned := withStatus(build, next.status)
	r.runJobs(planned, next.jobs)
	if next.firstInLine != nil {
		r.wakeFirst(*next.firstInLine)
	}
	reported := planned.DeepCopy()
	if err = r.report(ctx, build, reported); err == nil {
		err = r.apply(ctx, recordOutcome(reported), seen.sent)
	} else if next.admitted {
		r.admissions.withdraw(build.UID)
	}
	return next.requeueAt, err
}

// firstPlan observes a Build and decides on it. Builds that want a place in the queue do so one at a time, from the cache
// alone, so that no two take the same place.
func (r *reconciler) firstPlan(ctx context.Context, build *v1alpha1.Build, now time.Time) (*observed, plan, error) {
	if wantsPlace(build) {
		r.admissions.Lock()
		defer r.admissions.Unlock()
	}
	seen, err := r.observe(ctx, build, now)
	if err != nil {
		return nil, plan{}, err
	}
	first := decide(seen, r.Settings, now)
	if first.admitted {
		r.admissions.unseen[build.UID] = withStatus(build, first.status)
	}
	return seen, first, nil
}
